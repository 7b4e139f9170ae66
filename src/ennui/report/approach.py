"""Sentences and names for the chapters on the three approaches."""

import json
from collections.abc import Iterable

import pandas as pd

from ennui.plots import words

REGRESSORS = {"tree": "decision tree", "knn": "nearest neighbours", "svm": "SVM"}
SETTINGS = {"max_depth": "depth", "n_neighbors": "neighbours", "p": "distance power"}
XGBOOST_COLUMNS = {
    "n_estimators": "rounds",
    "max_depth": "depth",
    "learning_rate": "learning rate",
    "gamma": "least gain (gamma)",
    "min_child_weight": "least weight in a leaf",
    "colsample_bytree": "share of features for a tree",
    "inner": "F1 on inner folds",
    "outer": "F1 on test rows",
}


def withheld(features: Iterable[str]) -> str:
    return f"Withheld, as they rest on too few people: the numbers for {words.listed(features)}."


def in_words(trials: pd.DataFrame) -> pd.DataFrame:
    """Regressors' trials, stored or published, with their names and settings spelt out."""
    return trials.assign(
        regressor=trials["regressor"].map(REGRESSORS), settings=trials["settings"].map(_settings)
    )


def _settings(text: str) -> str:
    """From JSON, or from pairs such as `kernel=rbf C=1`, without what the kernel ignores."""
    pairs = (pair.split("=") for pair in text.split())
    settings = json.loads(text) if text.startswith("{") else dict(pairs)
    if settings.get("kernel") != "poly":
        settings.pop("degree", None)
    if settings.get("kernel") == "linear":
        del settings["gamma"]
    said = (f"{SETTINGS.get(name, name)} {value}" for name, value in sorted(settings.items()))
    return ", ".join(said).replace("_", " ")


def against_median(feature: str, rmse: pd.Series) -> str:
    """Whether any regressor filled a feature better than its median. `rmse` is by regressor."""
    best, name = rmse.idxmin(), words.text(feature)
    if rmse[best] >= 0.99 * rmse["median"]:
        return f"For {name}, none of our regressors beats the median by more than 1%."
    saved = 1 - rmse[best] / rmse["median"]
    return f"For {name}, our lowest error ({best}) is {saved:.0%} below the median's."
