"""Forward selection of features and of products of two, with an intercept for each person."""

from typing import Any, Self

import numpy as np
from scipy.special import expit

from ennui.models.classifier import PersonClassifier
from ennui.models.family import Prediction, Split
from ennui.models.linear.mixed import Mixed
from ennui.models.space import Choice, Integer, Settings, Space
from ennui.models.standardise import Standardiser

MOST_TERMS = 12
MOST_PAIRED = 300  # on a wider table, only the features nearest to the rating form products
RIDGE = 4.0  # a term's weight has a prior deviation of 0.5

EXPECTED = (3, 0.5)  # how many features, and how many products, are expected to matter

Term = tuple[int, ...]  # the features that it multiplies


class Path:
    """The model after each further term, so that one run serves every number of terms."""

    def __init__(
        self, x: np.ndarray, y: np.ndarray, people: np.ndarray | None, ranks: bool, spread: float
    ) -> None:
        self.standardise = Standardiser(x, ranks)
        z, mixed = self.standardise(x), Mixed(y, people, spread)
        paired = np.sort(np.argsort(-np.abs((y - y.mean()) @ z), kind="stable")[:MOST_PAIRED])
        self.terms: list[Term] = []
        self.fits, ridges = [mixed.fit(z[:, :0], np.empty(0))], list[float]()
        trained_on = mixed.names[mixed.person]
        for _ in range(min(MOST_TERMS, z.shape[1] + len(paired))):
            p = expit(self.fits[-1].log_odds(self._columns(z, len(self.terms)), trained_on))
            term, ridge = _next_term(z, paired, p, mixed, self.terms)
            self.terms.append(term)
            ridges.append(ridge)
            columns = self._columns(z, len(self.terms))
            self.fits.append(mixed.fit(columns, np.array(ridges), self.fits[-1]))

    def predict(self, x: np.ndarray, people: np.ndarray | None, terms: int) -> Prediction:
        terms = min(terms, len(self.terms))
        fit, columns = self.fits[terms], self._columns(self.standardise(x), terms)
        return Prediction(expit(fit.log_odds(columns, people)), fit.converged)

    def _columns(self, z: np.ndarray, terms: int) -> np.ndarray:
        return np.column_stack([z[:, :0], *(z[:, t].prod(axis=1) for t in self.terms[:terms])])


def _next_term(
    z: np.ndarray, paired: np.ndarray, p: np.ndarray, mixed: Mixed, taken: list[Term]
) -> tuple[Term, float]:
    """The term that most probably matters, by a score test, and its ridge.

    The ridge shrinks the term's weight to about that probability, so that a doubtful one does
    little harm.
    """
    residual, variance = mixed.y - p, p * (1 - p)
    some, (first, second) = z[:, paired], np.triu_indices(len(paired))
    by_person = mixed.sums @ (z * variance[:, None])
    explained = (1 / (mixed.sums @ variance + mixed.pull)) @ by_person**2
    slope = np.r_[residual @ z, ((some.T * residual) @ some)[first, second]]
    of_products = ((some.T**2 * variance) @ some**2)[first, second]
    information = np.r_[variance @ z**2 - explained, of_products] + RIDGE
    counts = z.shape[1], len(first)
    prior = np.repeat(np.log(np.divide(EXPECTED, counts)), counts)
    log_odds = prior + (slope**2 / information - np.log(information / RIDGE)) / 2

    def term(index: int) -> Term:
        pair = index - z.shape[1]
        return (index,) if pair < 0 else (paired[first[pair]], paired[second[pair]])

    best = next(i for i in np.argsort(-log_odds, kind="stable") if term(i) not in taken)
    return term(best), RIDGE + information[best] * np.exp(-log_odds[best])


class StepwiseClassifier(PersonClassifier):
    def __init__(self, terms: int = 5, ranks: bool = False, spread: float = 1.0) -> None:
        self.terms = terms
        self.ranks = ranks
        self.spread = spread

    def fit(self, X: Any, y: Any, people: np.ndarray | None = None) -> Self:
        self.path_ = Path(*self._check_training(X, y), people, self.ranks, self.spread)
        return self

    def _score(self, x: np.ndarray, people: np.ndarray | None = None) -> np.ndarray:
        return self.path_.predict(x, people, self.terms).score


def space(rows: int, features: int) -> Space:
    return {
        "terms": Integer(1, MOST_TERMS),
        "ranks": Choice(False, True),
        "spread": Choice(0.5, 1.5),
    }


def build(settings: Settings, seed: int) -> StepwiseClassifier:
    return StepwiseClassifier(**settings)


def predict(settings: Settings, split: Split) -> Prediction:
    shape = settings["ranks"], settings["spread"]
    path = split.shared(
        ("path", shape), lambda: Path(split.x_train, split.y_train, split.people_train, *shape)
    )
    return path.predict(split.x_test, split.people_test, settings["terms"])
