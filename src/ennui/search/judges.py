"""The two ways to score candidates on some folds: a family's fast path, or fit by fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.utils.metaestimators import _safe_split
from sklearn.utils.validation import _check_method_params

from ennui import models
from ennui.models.family import Split
from ennui.models.space import Settings
from ennui.search.scorers import Replay, Scorer
from ennui.search.tuning import Objective, predict

Fold = tuple[np.ndarray, np.ndarray]  # training rows, test rows
Result = float | str  # a score, or why there is none


@dataclass(frozen=True)
class Metadata:
    """What scikit-learn routes to a candidate's `fit` and to the scorer, such as groups."""

    fit: dict[str, Any] = field(default_factory=dict)
    score: dict[str, Any] = field(default_factory=dict)


def _attempt(score: Callable[..., float], *arguments: Any) -> Result:
    try:
        return float(score(*arguments))
    except Exception as error:  # Crossing two valid chromosomes can give an invalid one.
        return f"{type(error).__name__}: {error}"


@dataclass
class BatchJudge:
    name: str
    seed: int
    x: np.ndarray
    y: np.ndarray
    scorer: Scorer
    fast: Objective | None
    folds: Sequence[Fold]

    def __call__(self, candidates: Sequence[Settings]) -> list[list[Result]]:
        batch = predict(models.get_family(self.name), candidates, self.splits)
        objectives = [self._objective(test) for _, test in self.folds]
        return [
            [_attempt(judge, p.score) for judge, p in zip(objectives, predictions, strict=True)]
            for predictions in batch
        ]

    @cached_property
    def coded(self) -> tuple[np.ndarray, np.ndarray]:
        """The two classes, and each row's label as 0 or 1."""
        return np.unique(self.y, return_inverse=True)

    @cached_property
    def splits(self) -> list[Split]:
        _, labels = self.coded
        return [Split(self.x[a], labels[a], self.x[b], self.seed) for a, b in self.folds]

    def _objective(self, test: np.ndarray) -> Callable[[np.ndarray], float]:
        (classes, labels), fast = self.coded, self.fast
        answers = labels[test]
        if fast and np.ptp(answers) > 0:
            return lambda score: fast(answers, score)
        return lambda score: self.scorer(Replay(classes), score, self.y[test])


@dataclass
class FitJudge:
    build: Callable[[Settings], Any]
    x: Any
    y: Any
    scorer: Scorer
    metadata: Metadata
    folds: Sequence[Fold]

    def __call__(self, candidates: Sequence[Settings]) -> list[list[Result]]:
        return [[_attempt(self._score, c, *fold) for fold in self.folds] for c in candidates]

    def _score(self, settings: Settings, train: np.ndarray, test: np.ndarray) -> float:
        model = self.build(settings)
        for_fit = _check_method_params(self.x, self.metadata.fit, train)
        for_score = _check_method_params(self.x, self.metadata.score, test)
        model.fit(*_safe_split(model, self.x, self.y, train), **for_fit)
        return self.scorer(model, *_safe_split(model, self.x, self.y, test, train), **for_score)


Judge = BatchJudge | FitJudge
