"""A study of format 1, laid out by the commit that released it, opens whole."""

import importlib
import io
import json
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ennui
from ennui.core.study import read_json
from ennui.data.simulate import simulate
from ennui.data.table import features
from ennui.pipeline import project

ROOT, RELEASE = Path(__file__).parents[2], "5029a96"
MODEL = ROOT / "tests" / "deploy" / "format_1"
# That release detected encodings with a library that is no longer installed.
OLD_RUN = """
import sys, types, pathlib
sys.path.insert(0, "release/src")
sys.modules["chardet"] = types.SimpleNamespace(detect=lambda *_, **__: {"encoding": "utf-8"})
from ennui import project
project.repro = lambda *_: None
data = {"person": "who", "rating": "stress", "drop": ["noise"], "missing": [55]}
changes = {"data": data, "seed": 7, "profile": "quick", "models": ["knn"]}
project.run(pathlib.Path("study"), pathlib.Path("table.csv"), changes)
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this copy of the repository has no history")
    folder, rng = tmp_path_factory.mktemp("format_1"), np.random.default_rng(0)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / "release", filter="data")
    table = pd.DataFrame(rng.random((200, 2)), columns=["steps", "noise"])
    table = table.assign(who=table.index // 10, stress=np.resize([1, 2, 3, 4, 5, 55], 200))
    table.to_csv(folder / "table.csv", index=False)
    subprocess.run([sys.executable, "-c", OLD_RUN], cwd=folder, check=True, capture_output=True)
    for source, name in [(MODEL, "reports/model"), (folder / "release" / "reference", "reference")]:
        shutil.copytree(source, folder / "study" / name)
    return folder / "study"


@pytest.fixture
def old(released, tmp_path):
    return Path(shutil.copytree(released, tmp_path / "study"))


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_input_options_reference_and_model_stay_and_the_study_runs(old, released):
    study = project.run(old, until="folds")
    assert read_json(old / ".ennui.json")["format"] == 2
    assert not (old / "src").exists()
    assert (study.params.seed, study.params.all_models, study.params.threshold) == (7, ["knn"], 3)
    assert list(study.load("table/rows")) == ["person", "time", "rating", "steps"]
    assert len(study.load("folds")) == 167
    for name in ("input", "reference", "reports/model"):
        assert contents(old / name) == contents(released / name)
    assert {path.name for path in (old / "set-aside").iterdir()} == {".gitignore", "model"}
    x = features(simulate().table())[:20]
    assert ennui.predict(old / "set-aside" / "model", x).equals(ennui.predict(MODEL, x))


def test_edits_and_added_families_are_kept_or_set_aside(old, monkeypatch, caplog):
    monkeypatch.setattr(project, "repro", lambda *_: None)
    caplog.set_level("INFO")
    aside = ["dvc.yaml", "src/ennui/report/model.py", "src/ennui/models/mine.py"]
    kept = ["notebooks/03_targets.ipynb", "notebooks/mine.ipynb", "src/helpers.py"]
    for name in [*aside, *kept]:
        (old / name).write_text(json.dumps({"mine": name}))
    params = old / "params.yaml"
    params.write_text(params.read_text().replace("  knn: {}", "  knn: {}\n  mine: {depth: 2}"))

    assert project.run(old).params.all_models == ["knn"]
    for name in [*kept, *(f"set-aside/{name}" for name in aside)]:
        assert read_json(old / name) == {"mine": name.removeprefix("set-aside/")}
    assert all(name in caplog.text for name in [*aside, kept[0]])
    assert "mine: {depth: 2}" in (old / "set-aside" / "params.yaml").read_text()
    assert "ennui.stage" in (old / "dvc.yaml").read_text()


def test_what_an_edited_notebook_of_that_release_calls_still_exists(released):
    for notebook in released.glob("notebooks/*.ipynb"):
        cells = read_json(notebook)["cells"]
        code = "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "code")
        [(module, name)] = re.findall(r"from (ennui\S+) import (\w+)", code)
        chapter = getattr(importlib.import_module(module), name)
        assert [
            call for call in re.findall(r"chapter\.(\w+)", code) if not hasattr(chapter, call)
        ] == []
