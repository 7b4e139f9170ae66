"""The genetic search, with and without immigrants, against random search at equal cost.

Cost is the number of distinct models fitted: each searcher's best is taken among its first COST.
"""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from ennui import models
from ennui.core.params import Folds
from ennui.data.simulate import simulate
from ennui.data.table import features
from ennui.evaluation.approaches.scaling import as_prepared
from ennui.evaluation.folds import assign, scopes
from ennui.evaluation.metrics import auc
from ennui.evaluation.nested import Rows, refitted
from ennui.models.space import Settings
from ennui.search.cache import CandidateCache
from ennui.search.genetic import Evolution, evolve

FAMILIES, SEEDS, COST = ["svm", "knn", "label_spreading", "tree"], range(20), 60
SEARCHERS = {
    "random": {"population": 20 * COST, "generations": 1},
    "genetic": {"population": 16, "generations": 500},
    "genetic with 30% immigrants": {"population": 16, "generations": 500, "immigrants": 0.3},
}


def trial(seed: int) -> list[dict[str, object]]:
    table = simulate(seed).table()
    assigned = assign(table, 50, Folds(rows=2, outer=5, inner=3), seed)
    scope, y = scopes(assigned)[1], assigned["positive"].to_numpy(int)
    rows, [outer] = (
        Rows(as_prepared(features(table), scope.train, -999), y, seed),
        scope.tests["new_people"],
    )
    found = []
    for family in map(models.get_family, FAMILIES):
        for name, plan in SEARCHERS.items():
            cache = rows.cache(family, {}, scope.inner, "auc")

            def score(chromosomes: list[Settings], cache: CandidateCache = cache) -> list[float]:
                return [cache.score([c])[0] if len(cache.trials) < COST else 0 for c in chromosomes]

            for _ in evolve(
                rows.space(family, scope.inner),
                score,
                Evolution(**plan),
                np.random.default_rng(seed),
            ):
                if len(cache.trials) == COST:
                    break
            best = max(cache.trials.values(), key=lambda trial: trial.fitness)
            held_out = auc(y[outer.test], refitted(family, best.settings, rows, outer))
            found.append(
                {
                    "seed": seed,
                    "searcher": name,
                    "models": len(cache.trials),
                    "inner AUC": best.score,
                    "held-out AUC": held_out,
                }
            )
    return found


if __name__ == "__main__":
    runs = Parallel(-1)(map(delayed(trial), SEEDS))
    means = pd.concat(map(pd.DataFrame, runs)).groupby(["searcher", "seed"]).mean()
    over_random = means.sub(means.loc["random"], level="seed").groupby("searcher")
    print(means.groupby("searcher").mean().round(4), "\nDifference from random search:")
    print(over_random.agg(["mean", "sem"]).round(4).to_string())
