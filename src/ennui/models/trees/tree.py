"""Decision tree. One full tree for each criterion and splitter holds every `max_depth`."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_array

from ennui.models.family import Family, Prediction, Refit, Split, one_by_one
from ennui.models.space import Choice, Integer, Settings, Space, key
from ennui.models.trees.growing import Ranked, Rules, grow, new_memo, score
from ennui.models.trees.tree_classifier import CRITERIA, TreeAverage, is_second, ranked

SPLITTERS = ("best", "random")


class TreeClassifier(TreeAverage):
    """scikit-learn's `DecisionTreeClassifier` for two classes, with random numbers of its own."""

    def __init__(
        self,
        criterion: str = "gini",
        splitter: str = "best",
        max_depth: int = 42,
        random_state: int = 0,
    ) -> None:
        self.criterion = criterion
        self.splitter = splitter
        self.max_depth = max_depth
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        data = self._rank(X, y)
        weights = np.ones(len(data.labels)) if sample_weight is None else sample_weight
        weights = check_array(
            weights,
            dtype=np.float64,
            order="C",
            ensure_2d=False,
            ensure_non_negative=True,
            input_name="sample_weight",
        )
        if weights.shape != data.labels.shape or not weights.any():
            raise ValueError("sample_weight needs one weight for each row, and not all zero.")
        self.trees_ = [grow_tree(data, weights, self.get_params(), self.random_state)]
        return self


def grow_tree(data: Ranked, weights: np.ndarray, settings: Settings, seed: int) -> np.ndarray:
    rules = Rules(
        entropy=is_second(settings["criterion"], CRITERIA),
        random_splitter=is_second(settings["splitter"], SPLITTERS),
        max_depth=settings["max_depth"],
        max_features=len(data.codes),
    )
    return grow(data, weights, rules, seed, new_memo(data))


def space(rows: int, features: int) -> Space:
    return {
        "criterion": Choice(*CRITERIA),
        "splitter": Choice(*SPLITTERS),
        "max_depth": Integer(1, features),
    }


def predict(settings: Settings, split: Split) -> Prediction:
    rows = len(split.y_train)
    unlimited = settings | {"max_depth": rows}
    tree = split.shared(
        ("tree", key(unlimited)),
        lambda: grow_tree(ranked(split), np.ones(rows), unlimited, split.seed),
    )
    return Prediction(score(tree, split.x_test, settings["max_depth"]))


def reweighted(settings: Settings, split: Split) -> Refit:
    """Each round gets the seed that `AdaBoostClassifier(random_state=split.seed)` would give it."""
    data, seeds = ranked(split), np.random.RandomState(split.seed)
    depth = settings["max_depth"]

    def refit(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        tree = grow_tree(data, weights, settings, seeds.randint(np.iinfo(np.int32).max))
        train, test = (score(tree, x, depth) > 0.5 for x in (split.x_train, split.x_test))
        return train.astype(int), test.astype(int)

    return refit


FAMILY = Family(
    name="tree",
    title="Decision tree",
    paradigm="supervised",
    space=space,
    build=lambda settings, seed: TreeClassifier(**settings, random_state=seed),
    batch=one_by_one(predict),
    reweighted=reweighted,
)
