"""How much of a planted effect `selected` finds on new people: python benchmarks/gain.py [SEEDS]

It runs the pipeline's own stages with every model, on the `standard` profile, for seeds from 0.
The share is the mean gain in AUC over 0.5, against that of the true effect on the same folds.
"""

import importlib
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from planted import EFFECTS, planted

from ennui.core.params import read_yaml, write_yaml
from ennui.core.study import Study
from ennui.evaluation.folds import UNUSED, folds_of
from ennui.evaluation.metrics import auc

ROOT = Path(__file__).parents[1]


def gains(effect: str, seed: int, study: Study) -> tuple[float, float]:
    def stage(name: str, *arguments: str) -> None:
        importlib.import_module(f"ennui.pipeline.stages.{name}").run(study, *arguments)

    params, (table, truth) = read_yaml(ROOT / "params.yaml"), planted(effect, seed)
    params["seed"] = seed
    params["profiles"]["standard"]["folds"]["rows"] = 2  # these folds have no part in the result
    write_yaml(study.root / "params.yaml", params)
    study.save("table/rows", table)
    study.save_json("table/about", {"simulated": True})
    stage("folds")
    study.save("folds", folds := study.load("folds").assign(known=UNUSED))
    for number in (1, 2, 3):
        stage(f"approach{number}")
    for model in study.params.models:
        stage("search", model)
    stage("bases")
    for model in study.params.boosters:
        stage("search", model)
    stage("scores")

    scores = pd.read_csv(study.reports / "scores.csv").set_index(["protocol", "model", "metric"])
    y, outer = folds["positive"].to_numpy(), folds_of(folds["outer"].to_numpy(), "outer")
    best = np.mean([auc(y[fold.test], truth[fold.test]) for fold in outer])
    return scores["value"].sort_index()["new_people", "selected", "auc"].item() - 0.5, best - 0.5


def main(seeds: int = 10) -> None:
    for effect in EFFECTS:
        found = []
        for seed in range(seeds):
            with TemporaryDirectory() as folder:
                found.append(gains(effect, seed, Study(Path(folder))))
            print(f"{effect}, seed {seed}: {found[-1][0]:.3f} of {found[-1][1]:.3f}", flush=True)
        ours, best = np.mean(found, axis=0)
        print(f"{effect}: AUC {0.5 + ours:.3f} of {0.5 + best:.3f}, a share of {ours / best:.1%}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
