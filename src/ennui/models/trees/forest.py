"""Random forest."""

from typing import Any, Self

import numpy as np

from ennui.models.family import Family, Prediction, Split, one_by_one
from ennui.models.space import Choice, Integer, Settings, Space, without
from ennui.models.trees.growing import Ranked, Rules, grow, new_memo
from ennui.models.trees.tree_classifier import CRITERIA, TreeAverage, is_second, mean_score, ranked

MEMO_SLOTS = 4096


class ForestClassifier(TreeAverage):
    """scikit-learn's `RandomForestClassifier` for two classes, with random numbers of its own.

    `max_features` and `max_samples` are counts. None, or more than there are, means all.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        criterion: str = "gini",
        max_depth: int = 42,
        max_features: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        bootstrap: bool = True,
        max_samples: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_depth = max_depth
        self.max_features = max_features
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.bootstrap = bootstrap
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        self.trees_ = grow_forest(self._rank(X, y), self.get_params(), self.random_state)
        return self


def grow_forest(data: Ranked, settings: Settings, seed: int) -> list[np.ndarray]:
    features, rows = data.codes.shape
    rules = Rules(
        entropy=is_second(settings["criterion"], CRITERIA),
        random_splitter=False,
        max_depth=settings["max_depth"],
        max_features=settings["max_features"] or features,
        min_samples_split=settings["min_samples_split"],
        min_samples_leaf=settings["min_samples_leaf"],
    )
    # Only trees that start from the same rows meet the same nodes.
    memo = new_memo(data, 1 if settings["bootstrap"] else MEMO_SLOTS)
    rng, weights, trees = np.random.default_rng(seed), np.ones(rows), []
    for _ in range(settings["n_estimators"]):
        if settings["bootstrap"]:
            drawn = rng.integers(rows, size=min(settings["max_samples"] or rows, rows))
            weights = np.bincount(drawn, minlength=rows).astype(float)
        trees.append(grow(data, weights, rules, int(rng.integers(2**63)), memo))
    return trees


def space(rows: int, features: int) -> Space:
    return {
        "n_estimators": Integer(1, 200),
        "criterion": Choice(*CRITERIA),
        "max_depth": Integer(1, features),
        "max_features": Integer(1, features),
        "min_samples_split": Integer(2, 100),
        "min_samples_leaf": Integer(1, 10),
        "bootstrap": Choice(True, False),
        "max_samples": Integer(1, rows),
    }


def effective(settings: Settings) -> Settings:
    """A node with too few rows for two leaves is never split, whatever `min_samples_split` is."""
    fewest_rows = max(settings["min_samples_split"], 2 * settings["min_samples_leaf"])
    settings = settings | {"min_samples_split": fewest_rows}
    return settings if settings["bootstrap"] else without(settings, "max_samples")


def predict(settings: Settings, split: Split) -> Prediction:
    trees = grow_forest(ranked(split), settings, split.seed)
    return Prediction(mean_score(trees, split.x_test, settings["max_depth"]))


FAMILY = Family(
    name="forest",
    title="Random forest",
    paradigm="supervised",
    space=space,
    build=lambda settings, seed: ForestClassifier(**settings, random_state=seed),
    batch=one_by_one(predict),
    effective=effective,
)
