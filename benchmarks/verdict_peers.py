"""Compare the verdict's models with FLAML, GPBoost and a nested scikit-learn search.

Every tool predicts the verdict's five folds of people, on one core, and is scored by concordance
within a person. Its difference from ennui is paired, with a jackknife's standard error over people
that holds the fitted models fixed. Needs the packages in benchmarks/requirements.txt.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import gpboost
import numpy as np
import pandas as pd
from flaml import AutoML
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from studies import Design, linear

from ennui.core.errors import InputError
from ennui.core.params import read_yaml, validate
from ennui.core.threads import one_thread
from ennui.data.simulate import simulate
from ennui.data.sources import read
from ennui.data.table import features
from ennui.evaluation.verdict.answers import Answers
from ennui.evaluation.verdict.candidates import Problem
from ennui.evaluation.verdict.findings import cross_validate, evaluate_table
from ennui.evaluation.verdict.intervals import jackknife_variance
from ennui.evaluation.verdict.metrics import concordance_within

ROOT = Path(__file__).resolve().parents[1]
SEEDS, INNER_FOLDS = 3, 3
FLAML_BUDGETS = (1, 10, 100)  # times the CPU time of ennui's models
FLAML_MOST_SECONDS = 300  # for a table; a larger budget is left out
FLAML_HOLDOUT_ROWS = 5000  # from which one split tunes it, as a fifth of the people is then enough

# From the training features, their ratings and the new features, all indexed by person.
Peer = Callable[[pd.DataFrame, pd.Series, pd.DataFrame], np.ndarray]


def centred(values: Any) -> Any:
    return values - values.groupby(level=0).transform("mean")


def error_within(rating: pd.Series, predicted: np.ndarray) -> float:
    return (centred(rating - predicted) ** 2).mean()


def with_scikit_learn(x: pd.DataFrame, y: pd.Series, new: pd.DataFrame) -> np.ndarray:
    """Centring a new person's features shifts all their ridge predictions alike: it is no leak."""
    scale = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler())
    ridge = make_pipeline(
        scale.set_output(transform="pandas"), FunctionTransformer(centred), Ridge()
    )
    trees = HistGradientBoostingRegressor(max_depth=3, early_stopping=False, random_state=0)
    search = GridSearchCV(
        Pipeline([("model", ridge)]),
        [
            {"model": [ridge], "model__ridge__alpha": np.logspace(1, 5, 5)},
            {"model": [trees], "model__max_iter": [30, 100]},
        ],
        scoring=lambda model, x, y: -error_within(y, model.predict(x)),
        cv=GroupKFold(INNER_FOLDS),
        error_score="raise",
    )
    return search.fit(x, centred(y), groups=x.index).predict(new)


def with_gpboost(x: pd.DataFrame, y: pd.Series, new: pd.DataFrame) -> np.ndarray:
    """A random intercept for each person takes the place of centring."""
    settings = {"learning_rate": 0.1, "max_depth": 3, "num_threads": 1, "verbose": -1}
    y = y / y.std()
    data = gpboost.Dataset(x.to_numpy(), y.to_numpy(), free_raw_data=True)

    def intercepts() -> gpboost.GPModel:
        return gpboost.GPModel(group_data=x.index.to_numpy(), num_parallel_threads=1)

    def error(predicted: np.ndarray, tested: gpboost.Dataset) -> tuple[str, float, bool]:
        return "error", error_within(y.iloc[tested.used_indices], predicted), False

    errors = gpboost.cv(
        settings | {"metric": "None"},
        data,
        intercepts(),
        num_boost_round=300,
        early_stopping_rounds=20,
        folds=list(GroupKFold(INNER_FOLDS).split(x, groups=x.index)),
        feval=error,
        use_gp_model_for_validation=False,
    )["error-mean"]
    rounds = int(np.argmin(errors)) + 1
    booster = gpboost.train(settings, data, gp_model=intercepts(), num_boost_round=rounds)
    return booster.predict(new.to_numpy(), ignore_gp_model=True)


def with_flaml(x: pd.DataFrame, y: pd.Series, new: pd.DataFrame, seconds: float) -> np.ndarray:
    """Its clock is set to CPU time, so that other work on the machine takes none of its budget."""
    automl = AutoML()
    with patch("time.time", time.process_time):
        automl.fit(
            x.reset_index(drop=True),
            centred(y).to_numpy(),
            task="regression",
            metric="mse",
            time_budget=seconds,
            split_type="group",
            groups=x.index.to_numpy(),
            eval_method="cv" if len(x) < FLAML_HOLDOUT_ROWS else "holdout",
            n_splits=INNER_FOLDS,
            split_ratio=0.2,
            n_jobs=1,
            seed=0,
            verbose=0,
        )
    return automl.predict(new.reset_index(drop=True))


def mixed(x: np.ndarray) -> np.ndarray:
    """Equal parts of a linear effect, a threshold and an interaction."""
    return (linear(x) + np.sign(x[:, 3]) + x[:, 4] * x[:, 5]) / np.sqrt(3)


def tables(folder: Path | None) -> Iterator[tuple[str, pd.DataFrame]]:
    if folder:
        defaults = read_yaml(ROOT / "params.yaml")
        study = read_yaml(ROOT / "notebooks/real_data/params.yaml")["studies"]["studentlife"]
        data = defaults["data"] | {"reader": "table"} | study["params"]["data"]
        data = validate(defaults | study["params"] | {"data": data}).data
        yield "StudentLife", read(folder / data.path, data).table
    for seed in range(SEEDS):
        yield f"simulated cohort {seed}", simulate(seed).table()
    large = Design(people=150, answers=100, features=200, inequality=0, effect=0.5, shape=mixed)
    yield "simulated, large", large.draw(np.random.default_rng(0))


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def held_out(peer: Peer, answers: Answers, fold: np.ndarray) -> np.ndarray:
    x, y = answers.sensors.set_axis(answers.person), pd.Series(answers.rating, answers.person)
    predicted = np.empty(len(y))
    for test in (fold == number for number in np.unique(fold)):
        predicted[test] = peer(x[~test], y[~test], x[test])
    return predicted


def compare(table: pd.DataFrame) -> pd.DataFrame:
    answers = Answers.of(table)
    findings, whole = timed(evaluate_table, table)
    own = findings.predictions.iloc[answers.row]
    # Without times there is no rival and no forecast, which leaves the work that the peers do.
    timeless = replace(answers, day=np.full(len(table), np.nan))
    _, part = timed(cross_validate, Problem(timeless, {}, {}), 0)

    peers: dict[str, Peer] = {"scikit-learn": with_scikit_learn, "GPBoost": with_gpboost}
    for times in (each for each in FLAML_BUDGETS if each * part <= FLAML_MOST_SECONDS):
        seconds = times * part / own["fold"].nunique()
        peers[f"FLAML, budget {times}x"] = partial(with_flaml, seconds=seconds)
    predicted = own["within_person"].to_numpy()
    runs = {"ennui, whole verdict": (predicted, whole), "ennui, models": (predicted, part)}
    for name, peer in peers.items():
        runs[name] = timed(held_out, peer, answers, own["fold"].to_numpy())

    ours, rows = concordance_within(answers.rating, predicted, answers.person), []
    for name, (predicted, seconds) in runs.items():
        theirs = concordance_within(answers.rating, predicted, answers.person)
        rows.append(
            {
                "rows": len(table),
                "features": features(table).shape[1],
                "tool": name,
                "concordance": theirs[-1],
                "difference": theirs[-1] - ours[-1],
                "standard_error": np.sqrt(jackknife_variance((theirs - ours)[:-1])),
                "cpu_seconds": round(seconds, 2),
                "time_ratio": round(seconds / part, 1),
            }
        )
    return pd.DataFrame(rows).round(4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, help="the folder with studentlife/; without it, simulated data only")
    add("--out", type=Path, default=ROOT / "benchmarks" / "results" / "verdict_peers.csv")
    options, found = parser.parse_args(), {}
    try:
        every = dict(tables(options.data))
    except InputError as error:
        parser.error(str(error))
    warnings.simplefilter("ignore")  # FLAML's learners warn of every fit that it cuts short.
    with one_thread():
        compare(Design().draw(np.random.default_rng(0)))  # so that no import is timed
        for name, table in every.items():
            found[name] = compare(table)
            print(name, found[name].to_string(index=False), sep="\n", flush=True)
            pd.concat(found, names=["data"]).droplevel(1).to_csv(options.out, lineterminator="\n")


if __name__ == "__main__":
    main()
