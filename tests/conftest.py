import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from sklearn.datasets import make_classification
from sklearn.preprocessing import minmax_scale

from ennui.models.family import Split
from ennui.models.space import draw

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("ENNUI_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("set ENNUI_DATA to the folder of public data sets")
    return folder


@pytest.fixture(scope="session")
def make_split():
    """A learnable split and its test labels."""

    def make(rows=240, features=8, seed=0):
        x, y = make_classification(rows, features, n_informative=4, flip_y=0.1, random_state=seed)
        x, cut = minmax_scale(x), rows * 3 // 4
        return Split(x[:cut].copy(), y[:cut], x[cut:].copy(), seed), y[cut:]

    return make


@pytest.fixture(scope="session")
def random_candidates():
    """Random chromosomes of a family, in the form that `build` and `batch` take."""

    def make(family, split, count, seed=0):
        rng, space = np.random.default_rng(seed), family.space(*split.x_train.shape)
        return [family.effective(family.fixed | draw(space, rng)) for _ in range(count)]

    return make


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that both workers end together."""
    items.sort(key=lambda item: item.path.name not in ("test_repro.py", "test_honesty.py"))
