"""`GeneticSearchCV`: the thesis's genetic algorithm, with the interface of `GridSearchCV`."""

import warnings
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import BaseEstimator, MetaEstimatorMixin, is_classifier
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, check_cv
from sklearn.utils import (
    ClassifierTags,
    Tags,
    check_consistent_length,
    check_random_state,
    get_tags,
)
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from ennui.core.errors import InputError
from ennui.core.threads import one_thread
from ennui.models.space import Settings
from ennui.search.cache import CandidateCache
from ennui.search.cv_results import cv_results, report_failures
from ennui.search.evaluators import Fold, Metadata
from ennui.search.genetic import Evolution
from ennui.search.pool import spread
from ennui.search.problems import EstimatorProblem, FamilyProblem, SearchProblem
from ennui.search.scorers import scorer_for
from ennui.search.tuning import tune


def _winner_has(method: str) -> Callable[[Any], bool]:
    def check(search: Any) -> bool:
        if not search.refit:
            raise AttributeError(f"{method} needs refit=True. Or fit a model with best_params_.")
        model = getattr(search, "best_estimator_", search.estimator)
        if isinstance(model, str):
            return method in ("predict", "predict_proba", "score")
        return method == "score" or hasattr(model, method)

    return check


class GeneticSearchCV(MetaEstimatorMixin, BaseEstimator):
    """Search a model's settings with a genetic algorithm, scoring each distinct candidate once.

    Args:
        estimator: The name of a family, such as "svm", or any scikit-learn estimator.
        space: For an estimator: a `Choice`, `Integer`, `Real` or list for each parameter.
        fixed: For a family: the settings that are not searched.
        population: The size of a generation. The best third survive and breed.
        generations: How many there are, counting the random first one.
        mutation_rate: The chance that a child has one gene drawn again.
        immigrants: The share of each generation's children that random newcomers replace.
        novel: Until this many models are tried, a child that repeats one mutates until it is new.
            Otherwise half of a small search is repeats. 0 gives the thesis's algorithm.
        distinct: Random newcomers join the last generation until this many models are tried.
            A study's search is this, with `novel=0`.
        cv: A number of folds, a splitter, or pairs of training and test rows.
        scoring: A scikit-learn scoring name or scorer. By default, the model's own `score`.
        n_jobs: Worker processes; -1 for one on each core. Results do not depend on it.
        refit: Whether to fit the winner on all rows, which prediction needs.
        random_state: Seeds the search, and every fit that has no seed of its own.

    Example:
        >>> from sklearn.datasets import load_breast_cancer
        >>> X, y = load_breast_cancer(return_X_y=True)
        >>> search = GeneticSearchCV("tree", population=7, generations=2, random_state=0)
        >>> search.fit(X, y).predict(X[:2]).tolist()
        [0, 0]
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        estimator: Any,
        space: Mapping[str, Any] | None = None,
        *,
        fixed: Settings | None = None,
        population: int = Evolution.population,
        generations: int = Evolution.generations,
        mutation_rate: float = Evolution.mutation_rate,
        immigrants: float = 0,
        novel: int = 100,
        distinct: int = 0,
        cv: Any = 5,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: bool = True,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.space = space
        self.fixed = fixed
        self.population = population
        self.generations = generations
        self.mutation_rate = mutation_rate
        self.immigrants = immigrants
        self.novel = novel
        self.distinct = distinct
        self.cv = cv
        self.scoring = scoring
        self.n_jobs = n_jobs
        self.refit = refit
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Self:
        """With `groups` and a number of folds, each group stays on one side of every split."""
        plan, seed = self._plan(), self._seed()
        problem = self._problem(X, y, seed)
        for_split, metadata = self._route(groups, params)
        folds = self._folds(problem.x, problem.y, groups, for_split)
        with spread(partial(problem.evaluator, metadata), folds, self.n_jobs) as evaluate:
            cache = CandidateCache(problem.candidate, evaluate)
            result = tune(problem.space(folds), cache, plan, seed)
        report_failures(result)

        validate_data(self, X, skip_check_array=True)
        self.seed_, self.scorer_ = seed, problem.scorer
        self.n_splits_, self.n_asked_ = len(folds), cache.asked
        self.cv_results_ = cv_results(result.trials)
        self.best_index_ = int(self.cv_results_["rank_test_score"].argmin())
        self.best_score_ = float(self.cv_results_["mean_test_score"][self.best_index_])
        self.best_params_ = self.cv_results_["params"][self.best_index_]
        self.__dict__.pop("best_estimator_", None)
        if self.refit:
            with one_thread():
                self.best_estimator_ = problem.refit(self.best_params_, metadata)
        return self

    @available_if(_winner_has("predict"))
    def predict(self, X: Any) -> np.ndarray:
        return self._winner().predict(X)

    @available_if(_winner_has("predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        return self._winner().predict_proba(X)

    @available_if(_winner_has("decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        return self._winner().decision_function(X)

    @available_if(_winner_has("score"))
    def score(self, X: Any, y: Any = None, **params: Any) -> float:
        """The winner's score by `scoring`."""
        winner = self._winner()
        routed = process_routing(self, "score", **params).scorer.score if _routing(params) else {}
        return self.scorer_(winner, X, y, **routed)

    def get_metadata_routing(self) -> MetadataRouter:
        """As `GridSearchCV` routes, and the search itself asks for `groups`."""
        router = MetadataRouter(owner=self).add_self_request(self)
        family = isinstance(self.estimator, str)
        scoring = "accuracy" if family and self.scoring is None else self.scoring
        router.add(
            estimator=None if family else self.estimator,
            method_mapping=MethodMapping().add(caller="fit", callee="fit"),
        )
        router.add(
            scorer=scorer_for(scoring, None if family else self.estimator, None),
            method_mapping=MethodMapping()
            .add(caller="fit", callee="score")
            .add(caller="score", callee="score"),
        )
        return router.add(
            splitter=self.cv, method_mapping=MethodMapping().add(caller="fit", callee="split")
        )

    @property
    def classes_(self) -> np.ndarray:
        return self._winner().classes_

    def __sklearn_tags__(self) -> Tags:
        if not isinstance(self.estimator, str):
            tags = deepcopy(get_tags(self.estimator))
            tags.transformer_tags = None
            return tags
        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags(multi_class=False)
        tags.target_tags.required = True
        return tags

    def _winner(self) -> Any:
        check_is_fitted(self, "best_estimator_")
        return self.best_estimator_

    def _plan(self) -> Evolution:
        for name, least in {"population": 4, "generations": 1, "novel": 0, "distinct": 0}.items():
            if not isinstance(value := getattr(self, name), Integral) or int(value) < least:
                raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")
        for name in ("mutation_rate", "immigrants"):
            if not isinstance(rate := getattr(self, name), Real) or not 0 <= float(rate) <= 1:
                raise InputError(f"{name} must be from 0 to 1, not {rate!r}.")
        if self.refit not in (True, False):
            raise InputError(f"refit must be True or False, not {self.refit!r}.")
        return Evolution(
            self.population,
            self.generations,
            self.mutation_rate,
            novel=self.novel,
            distinct=self.distinct,
            immigrants=self.immigrants,
        )

    def _seed(self) -> int:
        drawn = check_random_state(self.random_state).randint(2**31 - 1)
        return int(self.random_state if isinstance(self.random_state, Integral) else drawn)

    def _problem(self, x: Any, y: Any, seed: int) -> SearchProblem:
        if isinstance(self.estimator, str):
            if self.space is not None:
                raise InputError("A family has its own space. To search yours, give an estimator.")
            return FamilyProblem(self.estimator, self.fixed or {}, self.scoring, seed, x, y)
        if self.fixed:
            raise InputError("fixed is for a family. Set these values on the estimator itself.")
        return EstimatorProblem(self.estimator, self.space or {}, self.scoring, seed, x, y)

    def _route(self, groups: Any, params: dict[str, Any]) -> tuple[dict[str, Any], Metadata]:
        """What the splitter gets, and what the candidates and the scorer get."""
        grouped = {} if groups is None else {"groups": groups}
        if not _routing(params):
            return grouped, Metadata()
        routed = process_routing(self, "fit", **grouped, **params)
        for_split = grouped | dict(routed.splitter.split)
        return for_split, Metadata(dict(routed.estimator.fit), dict(routed.scorer.score))

    def _folds(self, x: Any, y: Any, groups: Any, for_split: dict[str, Any]) -> list[Fold]:
        check_consistent_length(x, y, groups)
        cv, classifier = 5 if self.cv is None else self.cv, is_classifier(self)
        if groups is not None and isinstance(cv, Integral):
            if (count := len(np.unique(groups))) < int(cv):
                raise InputError(f"cv={cv} needs {cv} groups, and there are {count}. Lower cv.")
            stratified = classifier and type_of_target(y) in ("binary", "multiclass")
            cv = (StratifiedGroupKFold if stratified else GroupKFold)(cv)
        pairs = check_cv(cv, y, classifier=classifier).split(x, y, **for_split)
        folds = [(np.asarray(train), np.asarray(test)) for train, test in pairs]
        if not folds or not all(len(train) and len(test) for train, test in folds):
            raise InputError("cv gave no splits, or an empty one. Use fewer folds, or a fresh cv.")
        if groups is not None and _share_a_group(folds, groups):
            warnings.warn("cv puts a group on both sides of a split.", stacklevel=3)
        return folds


def _routing(params: dict[str, Any]) -> bool:
    """Whether metadata routing is on. Without it, nothing says who should get `params`."""
    enabled = get_config()["enable_metadata_routing"]
    if params and not enabled:
        raise InputError(f"{min(params)} needs sklearn.set_config(enable_metadata_routing=True).")
    return enabled


def _share_a_group(folds: list[Fold], groups: Any) -> bool:
    codes, _ = pd.factorize(np.asarray(groups))
    return any(np.isin(codes[test], codes[train]).any() for train, test in folds)
