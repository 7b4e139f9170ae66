"""How often the 95% interval on held-out people covers the truth: python benchmarks/intervals.py

Each study is a simulated cohort, scored with logistic regression on the protocol's outer folds.
With no moment effect the true AUC is 0.5. With one, it is the mean AUC of the five fitted models
on twenty fresh cohorts.
"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from ennui import models
from ennui.core.params import Folds
from ennui.data.simulate import simulate
from ennui.data.table import features
from ennui.evaluation.approaches.scaling import as_prepared
from ennui.evaluation.folds import assign, folds_of
from ennui.evaluation.intervals import summarise
from ennui.evaluation.metrics import auc

SETTINGS = {"C": 1.0, "l1_ratio": 0}
FRESH_SEEDS = range(10**6, 10**6 + 20)


def study(seed: int, effect: float, fresh: pd.DataFrame) -> dict[str, float]:
    table = simulate(seed, moment_effect=effect).table()
    assigned = assign(table, 50, Folds(rows=2, outer=5, inner=2), seed)
    both = features(pd.concat([table, fresh], ignore_index=True))
    tested, truths = [], []
    for fold in folds_of(assigned["outer"].to_numpy(), "outer"):
        x = as_prepared(both, fold.train, -999).to_numpy()
        model = models.family("logistic").build(SETTINGS, seed)
        score = model.fit(x[fold.train], assigned["positive"][fold.train]).predict_proba(x)[:, 1]
        tested.append(assigned.iloc[fold.test].assign(fold=fold.name, score=score[fold.test]))
        truths.append(
            auc((fresh["rating"] >= 50).to_numpy(), score[len(table) :]) if effect else 0.5
        )
    found = summarise(pd.concat(tested).assign(predicted=True)).set_index("metric").loc["auc"]
    return {
        "covers the truth": found["low"] <= np.mean(truths) <= found["high"],
        "lies above 0.5": found["low"] > 0.5,
        "mean width": found["high"] - found["low"],
        "mean true AUC": np.mean(truths),
    }


def main(studies: int = 200) -> None:
    fresh = pd.concat(simulate(seed).table() for seed in FRESH_SEEDS)
    for effect, others in ((0, fresh[:0]), (1, fresh)):
        rows = Parallel(-1)(delayed(study)(seed, effect, others) for seed in range(studies))
        print(
            f"moment effect {effect}, {studies} studies:",
            pd.DataFrame(rows).mean().round(3).to_dict(),
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
