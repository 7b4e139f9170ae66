import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from ennui import models
from ennui.models.family import Split
from ennui.models.linear.forward_selection import Path
from ennui.models.linear.mixed import Mixed

PEOPLE = np.arange(600) // 20


@pytest.mark.parametrize(
    "name", ["gradient_boosting", "person_intercepts", "stepwise", "own_baseline"]
)
@pytest.mark.filterwarnings("error")
def test_the_fast_path_is_the_built_model_on_awkward_columns(name, make_split, random_candidates):
    family, (plain, _) = models.get_family(name), make_split()
    x = np.vstack([plain.x_train, plain.x_test])
    x[::3, 0], x[:, 1], x[:, 2] = np.nan, np.nan, 0.1
    split = Split(x[:180], plain.y_train, x[180:], 3)
    candidates = random_candidates(family, split, 6)
    for settings, [found] in zip(candidates, family.batch(candidates, [split]), strict=True):
        model = family.build(settings, 3).fit(split.x_train, split.y_train)
        np.testing.assert_allclose(found.score, model.predict_proba(split.x_test)[:, 1], atol=1e-9)
        assert 0 < found.score.std() < 0.5


def test_intercepts_are_a_ridge_regression_on_flags_for_the_people():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(600, 3))
    y = (x[:, 0] + rng.normal(size=30)[PEOPLE] + rng.normal(size=600) > 0).astype(int)
    fit = Mixed(y, PEOPLE, spread=0.5).fit(x, np.full(3, 4.0))
    flags = np.column_stack([x, np.eye(30)[PEOPLE]])
    library = LogisticRegression(C=0.25, solver="newton-cholesky", tol=1e-10).fit(flags, y)
    np.testing.assert_allclose(fit.log_odds(x, PEOPLE), library.decision_function(flags), atol=1e-4)
    new = fit.log_odds(x, PEOPLE + 100)
    np.testing.assert_allclose(new, library.intercept_ + x @ library.coef_[0, :3], atol=1e-4)


def test_stepwise_takes_the_planted_terms_first_and_not_a_mark_of_the_person():
    rng = np.random.default_rng(0)
    x, level = rng.normal(size=(600, 20)), 2 * rng.normal(size=30)[PEOPLE]
    x[:, 10:] = rng.normal(size=(30, 10))[PEOPLE]
    y = (x[:, 4] + x[:, 1] * x[:, 7] + level + rng.normal(size=600) > 0).astype(int)
    path = Path(x, y, PEOPLE, ranks=False, spread=1.5)
    assert set(path.terms[:2]) == {(4,), (1, 7)}
    weights = np.abs(path.fits[-1].weights[1:])
    assert weights[2:].max() < weights[:2].min() / 3


def test_stepwise_copes_with_one_feature():
    x = np.arange(40.0)[:, None]
    model = models.get_family("stepwise").build({"terms": 12}, 0).fit(x, x[:, 0] > 19)
    assert model.predict([[2], [37]]).tolist() == [False, True]
