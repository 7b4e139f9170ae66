"""What is searched: one of the families, or any estimator with a space of its own."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.utils import indexable
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_X_y

from ennui import models
from ennui.core.errors import InputError
from ennui.models.space import Choice, Gene, Integer, Real, Settings, Space, key
from ennui.search.judges import BatchJudge, FitJudge, Fold, Judge, Metadata
from ennui.search.scorers import (
    Scorer,
    fast_objective,
    needs_only_predictions,
    scorer_for,
)

QUADRATIC_ROWS = 5000  # where one matrix of all pairs takes 200 MB, and every fold keeps a few


@dataclass
class FamilySubject:
    name: str
    fixed: Settings
    scoring: Any
    seed: int
    x: Any
    y: Any

    def __post_init__(self) -> None:
        family = models.get_family(self.name)
        if unknown := self.fixed.keys() - family.fixed.keys():
            takes = ", ".join(family.fixed) or "none"
            raise InputError(f"{self.name} has no fixed setting {min(unknown)}. It takes {takes}.")
        self.fixed, self.effective = family.fixed | self.fixed, family.effective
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
        settings = self.effective(self.fixed | chromosome)
        return key(settings), settings

    def build(self, settings: Settings) -> Any:
        return models.get_family(self.name).build(settings, self.seed)

    def judge(self, folds: Sequence[Fold], metadata: Metadata) -> Judge:
        if metadata.score or not needs_only_predictions(self.scorer):
            return FitJudge(self.build, self.x, self.y, self.scorer, metadata, folds)
        fast = fast_objective(self.scoring, self.classes)
        return BatchJudge(self.name, self.seed, self.x, self.y, self.scorer, fast, folds)

    def refit(self, settings: Settings, metadata: Metadata) -> Any:
        named = self.columns is not None
        x = pd.DataFrame(self.x, columns=self.columns, copy=False) if named else self.x
        return self.build(settings).fit(x, self.y, **metadata.fit)


@dataclass
class EstimatorSubject:
    estimator: Any
    genes: Space
    scoring: Any
    seed: int
    x: Any
    y: Any

    def __post_init__(self) -> None:
        if not self.genes or not isinstance(self.genes, Mapping):
            raise InputError("An estimator needs a space, such as space={'C': Real(0.1, 10)}.")
        known = self.estimator.get_params()
        # A step that is itself searched brings parameters that the estimator does not yet have.
        unknown = [
            g for g in self.genes if g not in known and g.rpartition("__")[0] not in self.genes
        ]
        if unknown:
            raise InputError(
                f"{type(self.estimator).__name__} has no parameter {unknown[0]}. "
                f"It takes {', '.join(known)}."
            )
        self.genes = {name: _gene(name, values) for name, values in self.genes.items()}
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
        model = clone(self.estimator).set_params(**clone(settings, safe=False))
        seeds = {
            name: self.seed
            for name, value in model.get_params().items()
            if name.rpartition("__")[2] == "random_state" and value is None
        }
        return model.set_params(**seeds)

    def judge(self, folds: Sequence[Fold], metadata: Metadata) -> Judge:
        return FitJudge(self.build, self.x, self.y, self.scorer, metadata, folds)

    def refit(self, settings: Settings, metadata: Metadata) -> Any:
        return self.build(settings).fit(self.x, self.y, **metadata.fit)


Subject = FamilySubject | EstimatorSubject


def _gene(name: str, values: Any) -> Gene:
    gene = Choice(*values) if isinstance(values, list | tuple | range | np.ndarray) else values
    if not hasattr(gene, "draw"):
        raise InputError(f"In space, {name} must be a list, a Choice, an Integer or a Real.")
    if isinstance(gene, Choice) and not gene.options:
        raise InputError(f"In space, {name} has no options.")
    if isinstance(gene, Integer | Real) and not np.isfinite(gene.high - gene.low):
        raise InputError(f"In space, {name} runs from {gene}. Give finite bounds.")
    if isinstance(gene, Integer | Real) and gene.low > gene.high:
        raise InputError(f"In space, {name} runs from {gene}. Put the lower bound first.")
    if isinstance(gene, Real) and gene.log and gene.low <= 0:
        raise InputError(f"In space, {name} is on a log scale, so it must start above 0.")
    return gene
