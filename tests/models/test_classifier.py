import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.preprocessing import StandardScaler

from ennui.models import get_family
from ennui.models.space import draw
from ennui.models.standardise import Standardiser

X = np.random.default_rng(0).random((30, 3))


@pytest.mark.parametrize(
    "name", ["knn", "tree", "kmeans", "label_spreading", "person_intercepts", "stepwise"]
)
def test_a_classifier_takes_any_two_labels_and_refuses_bad_input(name):
    family = get_family(name)
    _, settings = family.candidate({}, draw(family.space(*X.shape), np.random.default_rng(0)))
    model, y = family.build(settings, 0), np.where(X[:, 0] > 0.5, "calm", "bored")
    with pytest.raises(NotFittedError):
        model.predict(X)
    with pytest.raises(ValueError, match="two classes"):
        model.fit(X, np.arange(30) % 3)
    calm = model.fit(X, y).predict_proba(X)[:, 1] > 0.5
    assert list(model.predict(X)) == list(np.where(calm, "calm", "bored"))
    with pytest.raises(ValueError, match="features"):
        model.predict(X[:, :2])


def test_standardising_is_the_librarys_with_the_sample_deviation():
    expected = StandardScaler().fit_transform(X) * np.sqrt(29 / 30)
    np.testing.assert_allclose(Standardiser(X, ranks=False)(X), expected)


def test_standardising_fills_missing_values_and_clips_outliers():
    standardise = Standardiser(np.array([[1, 7], [2, 7], [3, 7], [np.nan, 7]]), ranks=False)
    found = standardise(np.array([[3, 7], [np.nan, 8], [1000, 7]]))
    np.testing.assert_allclose(found, [[1, 0], [0, 0], [5, 0]])
