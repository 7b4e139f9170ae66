"""The terms and penalties that the stepwise chapters refit."""

import numpy as np
import pandas as pd

from ennui.models.linear.forward_selection import StepwiseClassifier
from ennui.models.linear.mixed import Mixed
from ennui.report.terms import chosen_terms


def test_the_penalties_are_those_that_the_model_was_fitted_with(monkeypatch):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(300, 4)), columns=list("abcd"))
    y = (2 * X["a"] + X["b"] * X["c"] + rng.normal(size=300) > 0).astype(int)
    X.loc[::7, "d"], people = np.nan, pd.Series(X.index // 30)
    used, fit = [], Mixed.fit

    def recording(self, x, ridge, start=None):
        used.append(ridge)
        return fit(self, x, ridge, start)

    monkeypatch.setattr(Mixed, "fit", recording)
    terms = chosen_terms(StepwiseClassifier(terms=6).fit(X, y, people), X, y, people)

    assert terms["name"][:2].tolist() == ["a", "b \N{MULTIPLICATION SIGN} c"]
    np.testing.assert_allclose(terms["penalty"], used[6], rtol=1e-6)


def test_a_constant_feature_gets_a_usable_penalty():
    X, y = pd.DataFrame({"a": np.ones(40)}), pd.Series([0, 1] * 20)
    people = pd.Series(X.index // 5)
    terms = chosen_terms(StepwiseClassifier().fit(X, y, people), X, y, people)
    assert terms["penalty"].between(1, 1e12).all()


def test_a_term_that_describes_one_person_is_not_publishable():
    rng, people = np.random.default_rng(0), pd.Series(np.arange(200) // 20)
    X = pd.DataFrame({"steps": rng.normal(size=200), "dose": (people == 0) * rng.random(200)})
    y = pd.Series(rng.integers(2, size=200))
    terms = chosen_terms(StepwiseClassifier(terms=4).fit(X, y, people), X, y, people)
    assert terms["publishable"].equals(~terms["name"].str.contains("dose"))
    assert terms["publishable"].nunique() == 2
