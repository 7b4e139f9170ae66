"""The two ways to score candidates on some folds: a family's fast path, or fit by fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.utils.metaestimators import _safe_split

from ennui import models
from ennui.estimator.scorers import Replay, Scorer
from ennui.models.shared.family import Split
from ennui.models.shared.space import Settings
from ennui.search.tuning import Objective, predict

Fold = tuple[np.ndarray, np.ndarray]  # training rows, test rows
Result = float | str  # a score, or why the fit failed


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
        batch = predict(models.family(self.name), candidates, self.splits)
        objectives = [self._objective(test) for _, test in self.folds]
        return [
            [float(judge(p.score)) for judge, p in zip(objectives, predictions, strict=True)]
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
    folds: Sequence[Fold]

    def __call__(self, candidates: Sequence[Settings]) -> list[list[Result]]:
        return [[self._result(settings, *fold) for fold in self.folds] for settings in candidates]

    def _result(self, settings: Settings, train: np.ndarray, test: np.ndarray) -> Result:
        model = self.build(settings)
        try:
            model.fit(*_safe_split(model, self.x, self.y, train))
        except Exception as error:  # Crossing two valid chromosomes can give an invalid one.
            return f"{type(error).__name__}: {error}"
        return float(self.scorer(model, *_safe_split(model, self.x, self.y, test, train)))


Judge = BatchJudge | FitJudge
