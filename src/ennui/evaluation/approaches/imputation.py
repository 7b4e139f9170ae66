"""Approach 2: predict each column's missing values with the best of three tuned regressors."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GroupKFold, KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from ennui.core.checkpoint import step
from ennui.core.params import Imputation
from ennui.data.table import features
from ennui.evaluation.approaches.scaling import clip_outliers, min_max
from ennui.evaluation.folds import derive_seed
from ennui.models.space import Choice, Integer, Real, Settings, Space, draw, key

FOLDS = 3
FEWEST_ROWS = 20  # with fewer known values, a column gets its median
MOST_PREDICTORS = 42  # as many as the thesis had features
COLUMNS = ["feature", "regressor", "rmse", "settings", "chosen"]

REGRESSORS: dict[str, tuple[Space, Callable[[Settings, int, int], Any]]] = {
    "tree": (
        {
            "criterion": Choice("squared_error", "absolute_error"),
            "splitter": Choice("best", "random"),
            "max_depth": Integer(1, 10),
        },
        lambda settings, rows, seed: DecisionTreeRegressor(**settings, random_state=seed),
    ),
    "knn": (
        {
            "n_neighbors": Integer(1, 30),
            "weights": Choice("uniform", "distance"),
            "p": Choice(1, 2),
        },
        lambda settings, rows, seed: KNeighborsRegressor(
            **settings | {"n_neighbors": min(settings["n_neighbors"], rows)}
        ),
    ),
    "svm": (
        {
            "kernel": Choice("linear", "poly", "rbf", "sigmoid"),
            "degree": Integer(1, 10),
            "C": Real(1e-3, 100, log=True),
            "gamma": Real(1e-4, 1, log=True),
        },
        lambda settings, rows, seed: SVR(**settings, max_iter=5 * rows),
    ),
}


def gaps_predicted(
    table: pd.DataFrame, train: np.ndarray, fence: float, budget: Imputation, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The prepared features, the regressors' trials, and the features before their gaps closed."""
    clipped = clip_outliers(features(table), train, fence)
    filled, regressors = impute(clipped, table["person"].to_numpy(), train, budget, seed)
    return min_max(filled, train), regressors, clipped


def impute(
    x: pd.DataFrame, person: np.ndarray, train: np.ndarray, budget: Imputation, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every row without gaps, and each regressor's best cross-validated RMSE for each column.

    Columns that get no regressor, such as those complete in training, get the training median.
    """
    filled = x.fillna(x.iloc[train].median()).fillna(0)
    scaled, known = min_max(filled, train), x.iloc[train].notna()
    counts = known.sum().sort_values(kind="stable")
    columns = counts.index[(counts >= FEWEST_ROWS) & (counts < len(train))][: budget.columns]
    candidates = int(np.clip(budget.total_candidates // max(len(columns), 1), 1, budget.candidates))
    trials = []
    for column in columns:
        column_seed = derive_seed(seed, column)
        rng = np.random.default_rng(column_seed)
        rows = np.sort(rng.permutation(train[known[column]])[: budget.rows])
        predictors = _predictors(scaled.iloc[rows], x[column].iloc[rows], known[~known[column]])
        if predictors.empty:
            continue
        inputs, gaps = scaled[predictors].to_numpy(), x[column].isna().to_numpy()
        sensor = Sensor(inputs[rows], x[column].to_numpy()[rows], person[rows], column_seed)
        guesses, tried = step(column, partial(sensor.fill, inputs[gaps], candidates, rng))
        filled.loc[gaps, column] = guesses
        trials += [(column, *trial) for trial in tried]
    return filled, pd.DataFrame(trials, columns=COLUMNS)


def _predictors(scaled: pd.DataFrame, target: pd.Series, known_in_gaps: pd.DataFrame) -> pd.Index:
    """The columns closest to the target, among those that are mostly there when it is not."""
    usable = scaled.loc[:, (known_in_gaps.mean() >= 0.9) & (scaled.std() > 0)]
    closeness = ((target - target.mean()) @ (usable - usable.mean()) / usable.std()).abs()
    return closeness.nlargest(MOST_PREDICTORS).index


@dataclass(frozen=True)
class Sensor:
    """The training rows in which one column is known."""

    x: np.ndarray
    y: np.ndarray
    person: np.ndarray
    seed: int

    def fill(
        self, new: np.ndarray, candidates: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, list[tuple[str, float, str, bool]]]:
        """The best regressor's predictions, and every regressor's best trial."""
        tuned = {name: self.tune(name, candidates, rng) for name in REGRESSORS}
        best = min(tuned, key=lambda name: tuned[name][0])
        trials = [(name, rmse, key(s), name == best) for name, (rmse, s) in tuned.items()]
        return self.predict(best, tuned[best][1], slice(None), new), trials

    def tune(self, name: str, candidates: int, rng: np.random.Generator) -> tuple[float, Settings]:
        drawn = [draw(REGRESSORS[name][0], rng) for _ in range(candidates)]
        return min(((self.rmse(name, s), s) for s in drawn), key=lambda trial: trial[0])

    def rmse(self, name: str, settings: Settings) -> float:
        """Folds go by person where they can: a phone that lacks a sensor lacks it in every row."""
        if len(set(self.person)) >= FOLDS:
            folds = GroupKFold(FOLDS).split(self.x, groups=self.person)
        else:
            folds = KFold(FOLDS).split(self.x)
        errors = [self.predict(name, settings, a, self.x[b]) - self.y[b] for a, b in folds]
        return float(np.sqrt(np.mean(np.concatenate(errors) ** 2)))

    def predict(
        self, name: str, settings: Settings, train: np.ndarray | slice, new: np.ndarray
    ) -> np.ndarray:
        """The target is standardised, so that the SVM's C means the same for every sensor."""
        x, y = self.x[train], self.y[train]
        centre, spread = y.mean(), y.std() or 1.0
        model = REGRESSORS[name][1](settings, len(y), self.seed)
        with (
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
            sklearn.config_context(assume_finite=True, skip_parameter_validation=True),
        ):
            predicted = model.fit(x, (y - centre) / spread).predict(new)
        return np.clip(centre + spread * predicted, y.min(), y.max())
