"""The chapters on exploration, preparation and targets."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ennui.core.errors import InputError

ROOT = Path(__file__).parents[2]
CHAPTERS = ["01_exploration.ipynb", "02_preparation.ipynb", "03_targets.ipynb"]


@pytest.fixture
def clone(tmp_path):
    """The repository's study before any run."""
    shutil.copytree(ROOT / "data", tmp_path / "clone" / "data")
    shutil.copy(ROOT / "params.yaml", tmp_path / "clone")
    return tmp_path / "clone"


def test_the_first_two_need_no_run(run_cells, clone):
    explored, prepared = (run_cells(name, clone) for name in CHAPTERS[:2])
    assert "Figure 3.4" in explored.text
    assert explored.variables["every"]["year"].index.tolist() == [2019, 2020]
    assert prepared.variables["table"].notna().all(axis=None)  # section 3.3.3's correlations
    assert prepared.variables["f"]["published F"].count() == 2
    assert prepared.variables["matrix"]["published mean"].notna().all()
    assert not (clone / "results").exists()


def study_of(in_process, **columns):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"person": (np.arange(120) // 10).astype(str), "time": pd.NaT})
    study = in_process(table.assign(rating=100 * rng.random(120)).assign(**columns), ["logistic"])
    about = {"simulated": False, "derived": [], "two_valued": False}
    study.save_json("table/about", study.load_json("table/about") | about)
    return study


def test_the_grid_search_in_view_is_the_pipelines_and_only_the_check_needs_it(
    in_process, run_cells
):
    noise = np.random.default_rng(1).normal(size=(2, 120))
    study = study_of(in_process, light=lambda t: t.rating + 40 * noise[0], steps=noise[1])
    with pytest.raises(InputError, match=r"targets/grid.* Run `ennui run"):
        run_cells(CHAPTERS[2], study.root)
    study.stage("targets")
    both = run_cells(CHAPTERS[2], study.root).variables["both"]
    assert len(both) == 6
    np.testing.assert_allclose(both["GridSearchCV"], both["pipeline"])


@pytest.mark.filterwarnings("error")
def test_they_run_when_every_feature_is_withheld(in_process, run_cells):
    study = study_of(in_process, dose=np.where(np.arange(120) < 20, 5.0, 0))
    explored, prepared = (run_cells(name, study.root).text for name in CHAPTERS[:2])
    assert "Every feature is withheld" in explored
    assert "No feature here has both" in prepared
