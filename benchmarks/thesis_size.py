"""The thesis's whole search on the simulated cohort, timed: python benchmarks/thesis_size.py

It runs the pipeline's own stages on the `thesis` profile, with only its own models and protocol, in
studies/thesis_size. The scores go to reports/thesis_size, which the comparison chapter shows.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from plain import plain

from ennui import models
from ennui.core.params import read_yaml, write_yaml
from ennui.core.study import APPROACHES, Study, write_csv
from ennui.core.threads import one_thread
from ennui.evaluation.folds import UNUSED, scopes
from ennui.models.space import draw
from ennui.pipeline import stamps
from ennui.pipeline.stages.prepared import load_rows

ROOT = Path(__file__).parents[1]
FITS = (70 + 49 * 46) * 10  # of one family in one approach
SAMPLED = 5  # plain fits timed for each family and approach


def lay_out() -> Study:
    study = Study(ROOT / "studies" / "thesis_size")
    shutil.copytree(ROOT / "data", study.root / "data", dirs_exist_ok=True)
    params = read_yaml(ROOT / "params.yaml")
    # Each family has three searches, and two workers would leave a core idle during the third.
    params.update(profile="thesis", jobs=max(len(APPROACHES), os.cpu_count() or 1))
    for name in list(params["models"]):
        if models.get_family(name).features != "prepared":
            del params["models"][name]
    write_yaml(study.root / "params.yaml", params)
    return study


def stage(study: Study, *arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "ennui.stage", *arguments], cwd=study.root, check=True)
    return time.perf_counter() - start


def plain_seconds(study: Study, model: str) -> float:
    """The CPU time of a plain loop, from a sample of random chromosomes after one to warm up."""
    family, scope, rng = (
        models.get_family(model),
        scopes(study.load("folds"))[0],
        np.random.default_rng(0),
    )
    winners, total = study.load(f"{study.search_folder(model)}/winners"), 0.0
    for approach, won in zip(
        winners["approach"], map(json.loads, winners["settings"]), strict=True
    ):
        split, seconds = load_rows(study, approach, scope).split(scope.inner[0]), []
        fixed = {name: won[name] for name in family.fixed}
        for _ in range(1 + SAMPLED):
            settings = fixed | draw(family.space(*split.x_train.shape), rng)
            start = time.process_time()
            plain(model, settings, split.seed, len(split.y_train)).fit(
                split.x_train, split.y_train
            ).predict(split.x_test)
            seconds.append(time.process_time() - start)
        total += FITS * float(np.mean(seconds[1:]))
    return total


def main() -> None:
    study, made_at = lay_out(), stamps.commit(ROOT)
    other = stage(study, "table") + stage(study, "folds")
    study.save("folds", study.load("folds").assign(outer=UNUSED, known=UNUSED))
    other += sum(stage(study, f"approach{number}") for number in APPROACHES)
    seconds = {model: stage(study, "search", model) for model in study.params.models}
    other += stage(study, "bases")
    seconds |= {model: stage(study, "search", model) for model in study.params.boosters}
    other += stage(study, "scores")
    stamps.publish(study, ROOT / "reports" / "thesis_size", commit=made_at)

    with one_thread():
        table = pd.DataFrame(
            {"seconds": seconds, "plain_cpu_seconds": {m: plain_seconds(study, m) for m in seconds}}
        )
    write_csv(
        ROOT / "benchmarks" / "results" / "thesis_size.csv",
        table.round().reset_index(names="model"),
    )
    ours, theirs = table.sum()
    print(table.round(), f"Preparation and scores took {other:.0f} s more.", sep="\n")
    print(f"{ours / 60:.1f} minutes, against {theirs / 3600:.1f} CPU-hours for a plain loop:")
    print(f"{theirs / os.cpu_count() / ours:.0f} times as fast as that loop on every core.")


if __name__ == "__main__":
    main()
