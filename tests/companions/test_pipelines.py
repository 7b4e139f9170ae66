"""Every companion through DVC, in a copy of the repository, on a small budget."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest

from ennui.core.params import read_yaml, write_yaml
from ennui.pipeline.book import Page
from ennui.pipeline.files import WRITTEN

ROOT = Path(__file__).parents[2]
SMALL = {
    "fdcn": lambda p: (
        p["network"].update(epochs=1),
        p["folds"]["simulated"].update(rows=2, people=2),
    ),
    "topology": lambda p: p["audio"].update(points=30),
    "recommender": lambda p: p.update(folds=2),
    "anxiety": lambda p: (p.update(repeats=2), p["simulation"].update(calls=4, conversations=1)),
    "genes": lambda p: p["metropolis"].update(steps=10_000),
}


def companions(folder, *names, data=""):
    environment = os.environ | {"ENNUI_DATA": str(data), "PYTHONPATH": str(folder / "src")}
    command = [sys.executable, "-m", "ennui.companions", *names]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*")}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a repository")
    for name in ["src", "notebooks/companions", *(f"reports/{name}" for name in SMALL)]:
        shutil.copytree(ROOT / name, folder / name)
    for name in ("params.yaml", ".dvcignore"):
        shutil.copy(ROOT / name, folder)
    (folder / ".dvc").mkdir()
    (folder / ".dvc" / "config").write_bytes(WRITTEN[".dvc/config"])
    for name, shrink in SMALL.items():
        shrink(params := read_yaml(path := folder / "notebooks/companions" / name / "params.yaml"))
        write_yaml(path, params)
    return folder


@pytest.mark.parametrize("name", SMALL)
def test_a_simulated_run_says_so_and_leaves_real_results_alone(repository, name):
    reports = repository / "reports"
    shutil.rmtree(reports / name / "simulated")
    done = companions(repository, name)
    assert done.returncode == 0, done.stderr
    assert contents(reports / name / "real") == contents(ROOT / "reports" / name / "real")

    scores = pd.read_csv(reports / name / "simulated" / "scores.csv")
    assert list(scores)[:7] == ["protocol", "approach", "model", "metric", "value", "low", "high"]
    assert scores["protocol"].str.startswith("new_").any()
    assert not ((scores["value"] < scores["low"]) | (scores["value"] > scores["high"])).any()
    for path in (reports / "chapters" / name).glob("*.ipynb"):
        page = Page(name, nbformat.read(path, as_version=4).cells)
        assert page.title.endswith(f"{path.stem} data")
        assert ("**Simulated data.**" in path.read_text()) == (path.stem == "simulated")
        assert "nan" not in page.answer.replace("(", " ").split()


def test_ones_own_data_rerun_only_when_they_change(repository, tmp_path):
    from ennui.companions.recommender.simulate import simulate_music

    _, _, tracks, ratings = simulate_music(1)
    (folder := tmp_path / "music" / "mine").mkdir(parents=True)
    tracks.to_csv(folder / "catalogue.csv", index_label="track")
    ran = []
    for rows in (900, 900, 600):
        ratings[:rows].to_csv(folder / "ratings.csv", index=False)
        ran.append("evaluate@real" in companions(repository, "recommender", data=tmp_path).stdout)
    assert ran == [True, False, True]
    assert pd.read_csv(repository / "reports/recommender/real/data.csv")["ratings"].item() == 600
    written = [*repository.glob("reports/**/*.*"), *repository.glob("notebooks/**/dvc.lock")]
    assert not [path for path in written if os.fsencode(tmp_path) in path.read_bytes()]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("gene", "", "Did you mean 'genes'"),
        ("genes", "nowhere", "no folder nowhere"),
        ("genes", "src", "no folder genes"),
    ],
)
def test_a_wrong_study_or_folder_is_named(repository, name, data, message):
    done = companions(repository, name, data=data)
    assert done.returncode == 1
    assert message in done.stderr
