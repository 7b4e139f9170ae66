"""What `GeneticSearchCV` searches: one of the families, or any estimator with its own space."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.utils import indexable
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_X_y

from ennui import models
from ennui.core.errors import InputError
from ennui.models.estimators import checked_space, configured
from ennui.models.family import Split
from ennui.models.space import Choice, Settings, Space
from ennui.search.cache import FoldEvaluator
from ennui.search.evaluators import EstimatorEvaluator, FamilyEvaluator, Fold, Metadata, Scorer
from ennui.search.scorers import as_objective, needs_only_predictions, scorer_for

QUADRATIC_ROWS = 5000  # where one matrix of all pairs takes 200 MB, and every fold keeps a few


@dataclass
class FamilyProblem:
    name: str
    fixed: Settings
    scoring: Any
    seed: int
    x: Any
    y: Any

    def __post_init__(self) -> None:
        models.check(self.name, self.fixed)
        self.columns = getattr(self.x, "columns", None)
        self.x, self.y = check_X_y(
            self.x, self.y, dtype=np.float64, order="C", ensure_all_finite=False
        )
        self.classes = np.unique(self.y)
        self._check_data()
        self.scoring = "accuracy" if self.scoring is None else self.scoring
        self.scorer: Scorer = scorer_for(self.scoring, None, self.classes)

    def _check_data(self) -> None:
        if not np.isfinite(self.x).all():
            raise InputError(
                "X has NaN or infinite values. Fill them first, such as with a SimpleImputer "
                "before the search in a Pipeline."
            )
        if (kind := type_of_target(self.y, raise_unknown=True)) != "binary":
            raise InputError(
                f"Only binary classification is supported. {self.name} needs two classes, and y "
                f"is {kind}. For other targets, give an estimator and a space."
            )
        if len(self.classes) == 1:
            raise InputError(f"{self.name} needs two classes, and y has one class.")
        if models.quadratic(self.name, self.fixed) == "memory" and len(self.x) > QUADRATIC_ROWS:
            raise InputError(
                f"{self.name} compares all pairs of rows, so it takes at most {QUADRATIC_ROWS:,}, "
                f"and X has {len(self.x):,}. Search on a sample, or choose another family."
            )

    def space(self, folds: Sequence[Fold]) -> Space:
        rows = max(len(train) for train, _ in folds)
        return models.get_family(self.name).space(rows, self.x.shape[1])

    def candidate(self, chromosome: Settings) -> tuple[Hashable, Settings]:
        return models.get_family(self.name).candidate(self.fixed, chromosome)

    def build(self, settings: Settings) -> Any:
        return models.get_family(self.name).build(settings, self.seed)

    def evaluator(self, metadata: Metadata, folds: Sequence[Fold]) -> FoldEvaluator:
        if metadata.score or not needs_only_predictions(self.scorer, self.classes):
            return EstimatorEvaluator(self.build, self.x, self.y, self.scorer, metadata, folds)
        x, labels = self.x, self.classes.searchsorted(self.y)
        return FamilyEvaluator(
            models.get_family(self.name),
            [Split(x[train], labels[train], x[test], self.seed) for train, test in folds],
            [labels[test] for _, test in folds],
            as_objective(self.scoring, self.scorer, self.classes),
        )

    def refit(self, settings: Settings, metadata: Metadata) -> Any:
        named = self.columns is not None
        x = pd.DataFrame(self.x, columns=self.columns, copy=False) if named else self.x
        return self.build(settings).fit(x, self.y, **metadata.fit)


@dataclass
class EstimatorProblem:
    estimator: Any
    genes: Space
    scoring: Any
    seed: int
    x: Any
    y: Any

    def __post_init__(self) -> None:
        if not self.genes or not isinstance(self.genes, Mapping):
            raise InputError("An estimator needs a space, such as space={'C': Real(0.1, 10)}.")
        self.genes = checked_space(self.estimator, self.genes)
        self.x, self.y = indexable(self.x, self.y)
        labelled = is_classifier(self.estimator) and self.y is not None
        self.classes = np.unique(self.y) if labelled else None
        self.scorer: Scorer = scorer_for(self.scoring, self.estimator, self.classes)

    def space(self, folds: Sequence[Fold]) -> Space:
        return self.genes

    def candidate(self, chromosome: Settings) -> tuple[Hashable, Settings]:
        """An option can be any object, so it is known by its identity."""
        marks = (
            id(value) if isinstance(self.genes[name], Choice) else repr(value)
            for name, value in chromosome.items()
        )
        return tuple(marks), chromosome

    def build(self, settings: Settings) -> Any:
        return configured(self.estimator, settings, self.seed)

    def evaluator(self, metadata: Metadata, folds: Sequence[Fold]) -> FoldEvaluator:
        return EstimatorEvaluator(self.build, self.x, self.y, self.scorer, metadata, folds)

    def refit(self, settings: Settings, metadata: Metadata) -> Any:
        return self.build(settings).fit(self.x, self.y, **metadata.fit)


SearchProblem = FamilyProblem | EstimatorProblem
