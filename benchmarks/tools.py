"""One search, as each of the three tools runs it."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

# First, or sklearn-genetic-opt starts TensorFlow before it has been limited to one thread.
import ennui.models.neural.network_backend  # noqa: F401

# isort: split
import numpy as np
import optuna
from plain import plain
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import cross_val_score
from sklearn_genetic import GASearchCV
from sklearn_genetic import space as genetic

from ennui import GeneticSearchCV, models
from ennui.models.space import Array, Choice, Gene, Integer, Real, Settings, Space

SCORING = "f1"
FIXED = {"adaboost": {"base_settings": {"criterion": "gini", "splitter": "best", "max_depth": 3}}}


class Budget(NamedTuple):
    """The candidates asked for, and the (population, generations) at which each tool asks them."""

    candidates: int
    ennui: tuple[int, int]
    genetic: tuple[int, int]


@dataclass(frozen=True)
class Problem:
    model: str
    x: np.ndarray
    y: np.ndarray
    folds: list[tuple[np.ndarray, np.ndarray]]
    seed: int

    @property
    def fixed(self) -> Settings:
        return FIXED.get(self.model, {})

    @property
    def space(self) -> Space:
        rows = max(len(train) for train, _ in self.folds)
        return models.get_family(self.model).space(rows, self.x.shape[1])

    @property
    def flat_space(self) -> dict[str, Gene]:
        """The peers have no gene that holds a list, so each item becomes a gene."""
        flat: dict[str, Gene] = {}
        for name, gene in self.space.items():
            if isinstance(gene, Array):
                flat |= {f"{name}{index}": gene.item for index in range(gene.length)}
            else:
                flat[name] = gene
        return flat

    def plain(self, flat: Settings) -> Any:
        settings = {
            name: [flat[f"{name}{index}"] for index in range(gene.length)]
            if isinstance(gene, Array)
            else flat[name]
            for name, gene in self.space.items()
        }
        return plain(self.model, self.fixed | settings, self.seed)


class Found(NamedTuple):
    winner: Any  # not yet fitted
    score: float
    asked: int
    fitted: int  # the candidates that no cache answered


class Candidate(ClassifierMixin, BaseEstimator):
    """A plain estimator whose parameters are the genes.

    Where the library refuses a chromosome, it answers "no", which scores 0, and is counted.
    """

    refused: ClassVar[list[str]] = []

    def __init__(self, make: Callable[[Settings], Any], **genes: Any) -> None:
        self.make, self.genes = make, genes

    def __sklearn_clone__(self) -> "Candidate":
        return Candidate(self.make, **self.genes)

    def set_params(self, **genes: Any) -> Self:
        self.genes = self.genes | genes
        return self

    def fit(self, x: np.ndarray, y: np.ndarray) -> Self:
        model = self.make(self.genes)
        try:
            with _own_random_numbers():
                self.model_ = model.fit(x, y)
        except (ValueError, RuntimeError) as error:
            self.refused.append(str(error))
            self.model_ = DummyClassifier(strategy="constant", constant=0).fit(x, y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.model_.predict(x)


@contextmanager
def _own_random_numbers() -> Iterator[None]:
    """Seeding Keras resets the global generators, from which sklearn-genetic-opt breeds."""
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002


def with_ennui(problem: Problem, budget: Budget) -> Found:
    population, generations = budget.ennui
    search = GeneticSearchCV(
        problem.model,
        fixed=problem.fixed,
        population=population,
        generations=generations,
        cv=problem.folds,
        scoring=SCORING,
        refit=False,
        random_state=problem.seed,
    ).fit(problem.x, problem.y)
    winner = models.get_family(problem.model).build(search.best_params_, search.seed_)
    return Found(winner, search.best_score_, search.n_asked_, len(search.cv_results_["params"]))


def with_genetic(problem: Problem, budget: Budget) -> Found:
    population, generations = budget.genetic
    search = GASearchCV(
        Candidate(problem.plain),
        param_grid={name: _dimension(gene) for name, gene in problem.flat_space.items()},
        population_size=population,
        generations=generations,
        cv=problem.folds,
        scoring=SCORING,
        refit=False,
        verbose=False,
        use_cache=True,
        error_score="raise",
    )
    # It has no seed of its own, and making a Categorical reseeds `random` from the system.
    random.seed(problem.seed)
    np.random.seed(problem.seed)  # noqa: NPY002
    results = search.fit(problem.x, problem.y).cv_results_
    best = np.argmax(results["mean_test_score"])
    return Found(
        problem.plain(results["params"][best]),
        results["mean_test_score"][best],
        len(results["params"]),
        len(search.fitness_cache),
    )


def with_optuna(problem: Problem, budget: Budget) -> Found:
    space = problem.flat_space

    def objective(trial: optuna.Trial) -> float:
        genes = {name: _suggest(trial, name, gene) for name, gene in space.items()}
        model, x, y = Candidate(problem.plain, **genes), problem.x, problem.y
        scores = cross_val_score(
            model, x, y, cv=problem.folds, scoring=SCORING, error_score="raise"
        )
        return scores.mean()

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(seed=problem.seed),
        pruner=optuna.pruners.NopPruner(),
    )
    study.optimize(objective, n_trials=budget.candidates)
    trials = len(study.trials)
    return Found(problem.plain(study.best_params), study.best_value, trials, trials)


TOOLS = {"ennui": with_ennui, "sklearn-genetic-opt": with_genetic, "optuna": with_optuna}


def _dimension(gene: Gene) -> Any:
    match gene:
        case Choice():
            return genetic.Categorical(list(gene.options))
        case Integer(low, high):
            return genetic.Integer(low, high)
        case Real(low, high, log):
            return genetic.Continuous(low, high, "log-uniform" if log else "uniform")
    raise NotImplementedError(gene)


def _suggest(trial: optuna.Trial, name: str, gene: Gene) -> Any:
    match gene:
        case Choice():
            return trial.suggest_categorical(name, gene.options)
        case Integer(low, high):
            return trial.suggest_int(name, low, high)
        case Real(low, high, log):
            return trial.suggest_float(name, low, high, log=log)
    raise NotImplementedError(gene)
