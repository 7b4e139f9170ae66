import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ennui import models
from ennui.models.space import Array, Real
from ennui.search.genetic import mutate

BOUNDS = st.floats(-1e12, 1e12, allow_subnormal=False)


@given(BOUNDS, BOUNDS, st.booleans())
def test_draws_and_mutations_stay_within_any_bounds(one, other, log):
    low, high = sorted([one, other])
    gene, rng = Real(low, high, log and low > 0), np.random.default_rng(0)
    assert all(low <= mutate({"x": low}, {"x": gene}, rng)["x"] <= high for _ in range(50))


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("bounds", [(0.99, 0.9999), (1, 1.12), (1000, 1001), (1 - 1e-9, 1)])
def test_a_narrow_range_keeps_enough_digits(bounds, log):
    gene, rng = Real(*bounds, log), np.random.default_rng(0)
    drawn = np.array([gene.draw(rng) for _ in range(2000)])
    assert len(set(drawn)) >= 50
    assert np.mean((drawn - gene.low) / (gene.high - gene.low)) == pytest.approx(0.5, abs=0.03)


def test_the_families_draw_three_digits():
    spaces = [models.get_family(name).space(1000, 42) for name in models.names()]
    genes = [g.item if isinstance(g, Array) else g for space in spaces for g in space.values()]
    assert {gene.digits for gene in genes if isinstance(gene, Real)} == {3}
