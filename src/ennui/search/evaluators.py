"""The two ways to score candidates on folds: a family's batches, or one fit at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils import get_tags, indexable

from ennui.core.checkpoint import step
from ennui.core.errors import describe
from ennui.models.family import Family, Prediction, Split
from ennui.models.space import Settings, key
from ennui.search.cache import FoldResult
from ennui.search.objectives import Objective

Fold = tuple[np.ndarray, np.ndarray]  # training rows, test rows
Scorer = Callable[..., float]  # of a model, its rows, their labels and any metadata


@dataclass(frozen=True)
class FamilyEvaluator:
    """Scores a family's candidates in batches, in which they share work.

    Attributes:
        y_test: Each split's test labels.
        secondary_metric: Recorded beside the objective, but not searched for.
        checkpoint: Tells apart the searches of one pipeline task. None keeps no checkpoints.
    """

    family: Family
    splits: Sequence[Split]
    y_test: Sequence[np.ndarray]
    objective: Objective
    secondary_metric: Callable[[Split, np.ndarray, np.ndarray], float] | None = None
    checkpoint: str | None = None

    def __call__(self, candidates: Sequence[Settings]) -> list[list[FoldResult]]:
        """A batch takes all folds, or one at a time where even one candidate is large."""
        fitting = self.family.batch_rows // sum(len(split.y_train) for split in self.splits)
        size, folds = max(1, fitting), range(len(self.splits))
        parts = [folds] if fitting else [[number] for number in folds]
        results = []
        for start in range(0, len(candidates), size):
            results += join_folds([self._step(candidates[start : start + size], p) for p in parts])
        return results

    def _step(self, candidates: Sequence[Settings], folds: Sequence[int]) -> list[list[FoldResult]]:
        evaluate = partial(self._evaluate, candidates, folds)
        if self.checkpoint is None:
            return evaluate()
        return step(f"{self.checkpoint}{folds} {' '.join(map(key, candidates))}", evaluate)

    def _evaluate(
        self, candidates: Sequence[Settings], folds: Sequence[int]
    ) -> list[list[FoldResult]]:
        batch = predict(self.family, candidates, [self.splits[number] for number in folds])
        return [list(map(partial(_attempt, self._result), folds, each)) for each in batch]

    def _result(self, fold: int, prediction: Prediction) -> FoldResult:
        if prediction.error:
            return FoldResult(error=prediction.error)
        y, score, secondary = self.y_test[fold], prediction.score, self.secondary_metric
        return FoldResult(
            float(self.objective(y, score)),
            float(secondary(self.splits[fold], y, score)) if secondary else np.nan,
            bool(prediction.converged),
            int(prediction.unreached),
        )


@dataclass(frozen=True)
class Metadata:
    """What scikit-learn routes to a candidate's `fit` and to the scorer, such as groups."""

    fit: dict[str, Any] = field(default_factory=dict)
    score: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class EstimatorEvaluator:
    """Fits each candidate on each fold and hands it to a scorer, as `cross_val_score` does."""

    build: Callable[[Settings], Any]
    x: Any
    y: Any
    scorer: Scorer
    metadata: Metadata
    folds: Sequence[Fold]

    def __call__(self, candidates: Sequence[Settings]) -> list[list[FoldResult]]:
        return [[_attempt(self._result, c, *fold) for fold in self.folds] for c in candidates]

    def _result(self, settings: Settings, train: np.ndarray, test: np.ndarray) -> FoldResult:
        model = self.build(settings)
        x_train, x_test = _take(self.x, train), _take(self.x, test)
        if get_tags(model).input_tags.pairwise:  # X is a kernel, with a column for each row
            if np.shape(self.x) != (_length(self.x),) * 2:
                raise ValueError("X should be a square kernel matrix")
            x_train, x_test = (_take(np.transpose(x), train).T for x in (x_train, x_test))
        model.fit(x_train, _take(self.y, train), **self._cut(self.metadata.fit, train))
        for_score = self._cut(self.metadata.score, test)
        return FoldResult(float(self.scorer(model, x_test, _take(self.y, test), **for_score)))

    def _cut(self, metadata: dict[str, Any], rows: np.ndarray) -> dict[str, Any]:
        """What has a value for each row is cut to the fold. The rest is passed on whole."""
        return {
            name: _take(indexable(value)[0], rows) if _length(value) == _length(self.x) else value
            for name, value in metadata.items()
        }


def predict(
    family: Family, candidates: Sequence[Settings], splits: Sequence[Split]
) -> list[list[Prediction]]:
    """The family's predictions, except that a split with one class to learn predicts that class."""
    learnable = [split for split in splits if np.ptp(split.y_train) > 0]
    batch = family.batch(candidates, learnable) if learnable else [[] for _ in candidates]
    fitted = [dict(zip(learnable, predictions, strict=True)) for predictions in batch]
    return [[found.get(s) or Prediction(s.prior()) for s in splits] for found in fitted]


def join_folds(parts: Sequence[list[list[FoldResult]]]) -> list[list[FoldResult]]:
    """The same candidates' results on several sets of folds, as one row for each candidate."""
    return [list(chain(*results)) for results in zip(*parts, strict=True)]


def _attempt(evaluate: Callable[..., FoldResult], *arguments: Any) -> FoldResult:
    try:
        return evaluate(*arguments)
    except Exception as error:  # Crossing two valid chromosomes can give an invalid one.
        return FoldResult(error=describe(error))


def _take(data: Any, rows: np.ndarray) -> Any:
    """Some rows of an array, a sparse matrix, a table or a list, by position."""
    if data is None:
        return None
    if isinstance(data, Sequence):
        return [data[row] for row in np.arange(len(data))[rows]]
    if hasattr(data, "iloc"):
        return data.iloc[rows]
    if hasattr(data, "to_pandas") and hasattr(data, "take"):  # Arrow
        return data.take(rows)
    return data[rows]


def _length(data: Any) -> int | None:
    if issparse(data) or getattr(data, "shape", ()):
        return data.shape[0]
    return len(data) if isinstance(data, Sequence) and not isinstance(data, str) else None
