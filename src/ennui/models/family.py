"""What a model family declares, and the one call through which it is scored."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import numpy as np

from ennui.core.errors import InputError, suggest
from ennui.models.space import Settings, Space, key

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Split:
    """Training rows with labels, and test rows without: a model never sees a test label.

    Features are C-ordered float64, with gaps only for a challenger. Labels are 0 and 1, and
    both occur. Every random choice of a fit derives from `seed`, so no result depends on the
    order of work.
    """

    x_train: np.ndarray
    y_train: np.ndarray
    x_test: np.ndarray
    seed: int
    people_train: np.ndarray | None = None  # a number for the person of each row, where known
    people_test: np.ndarray | None = None
    feature_names: Sequence[str] | None = None
    _shared: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def shared(self, name: Hashable, compute: Callable[[], T]) -> T:
        """Work that many candidates need, such as distances, done once for this split."""
        if name not in self._shared:
            self._shared[name] = compute()
        return self._shared[name]

    def prior(self) -> np.ndarray:
        """The training share of positives, as a score for each test row."""
        return np.full(len(self.x_test), self.y_train.mean())


@dataclass(frozen=True)
class Prediction:
    """A score from 0 to 1 for each test row. The model's own verdict is positive above 0.5."""

    score: np.ndarray
    converged: bool = True
    unreached: int = 0  # rows that the model could not place, and that got the training prior
    error: str | None = None  # why the fit failed, in which case every row got the prior


Batch = Callable[[Sequence[Settings], Sequence[Split]], list[list[Prediction]]]
Refit = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Family:
    """One kind of model.

    Settings hold the `fixed` values and the genes, less those that `effective` takes out.

    Attributes:
        space: The genes, for a number of training rows and of features.
        build: A scikit-learn classifier, from settings and a seed.
        batch: The predictions of `build`'s models as `[candidate][split]`, for many at once.
            No prediction depends on what else is in the batch.
        effective: Takes out the genes that have no effect, so that equal models are fitted once.
        fixed: Settings that are not searched, with their defaults.
        batch_rows: The training rows, over candidates and folds, that `batch` gets at once. An
            interrupted run loses one batch.
        quadratic: What grows with the square of the rows, if anything. It decides the size of
            the sample on which the pipeline trains, if the table is larger.
        features: The thesis's families are searched on each of its three "prepared" tables. A
            challenger takes the "raw" features with their gaps, or those "relative" to the
            person's earlier rows.
        reweighted: For a family that AdaBoost can boost. Returns a function to be called once a
            round, from row weights with a mean of 1 to the labels of the training and test rows.
        history: Training and test loss after each epoch, for a family that trains in epochs.
        estimator: For a user's own classifier, how it is written in Python.
    """

    name: str
    title: str
    paradigm: Literal["supervised", "unsupervised", "semi-supervised", "deep"]
    space: Callable[[int, int], Space]
    build: Callable[[Settings, int], Any]
    batch: Batch
    effective: Callable[[Settings], Settings] = dict
    fixed: Settings = field(default_factory=dict)
    batch_rows: int = 30_000
    quadratic: Literal["time", "memory"] | None = None
    reweighted: Callable[[Settings, Split], Refit] | None = None
    history: Callable[[Settings, Split, np.ndarray], dict[str, list[float]]] | None = None
    features: Literal["prepared", "raw", "relative"] = "prepared"
    estimator: str | None = None

    def candidate(self, fixed: Settings, chromosome: Settings) -> tuple[str, Settings]:
        """The settings that a chromosome stands for, after a key that equal models share."""
        settings = self.effective(self.fixed | fixed | chromosome)
        return key(settings), settings


def check_settings(model: str, given: Iterable[str], known: Collection[str]) -> None:
    """Refuse a setting that a model would ignore."""
    if unknown := [name for name in given if name not in known]:
        hint = suggest(str(unknown[0]), known) if known else "It takes none."
        raise InputError(f"{model} has no setting {unknown[0]!r}. {hint}")


def one_by_one(predict: Callable[[Settings, Split], Prediction]) -> Batch:
    """A batch for a family whose candidates share work through `Split.shared`, or not at all."""
    return lambda candidates, splits: [[predict(c, s) for s in splits] for c in candidates]
