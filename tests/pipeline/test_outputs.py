"""A rerun costs no file of the user's. test_repro.py runs the whole pipeline."""

import shutil
import subprocess
import sys

import pytest
from dvc.repo import Repo

from ennui.core.study import Study
from ennui.core.writing import ensure_parent
from ennui.pipeline import outputs, written
from ennui.pipeline.files import WRITTEN

OUTPUTS = ["page.html", "figures/a"]
FIRST = {"page.html": "1", "figures/a/x.png": "1", "figures/a/old/y.png": "1"}
SECOND = {"page.html": "2", "figures/a/x.png": "2"}
MINE = {"figures/a/mine.png": "m", "figures/a/old/é.txt": "m"}


def put(folder, files):
    for name, text in files.items():
        ensure_parent(folder / name).write_text(text)


def held(folder):
    found = [path for path in folder.rglob("[!.]*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_text() for path in found}


def rerun(study, files):
    """What is then in the reports, and what is set aside."""
    with outputs.replacing(study, OUTPUTS):
        put(study.reports, files)
    return held(study.reports), held(study.root / "set-aside")


@pytest.fixture
def early(tmp_path):
    """A study with no record, whose outputs only dvc.lock knows."""
    put(tmp_path / "reports", FIRST)
    outs = ", ".join(f"{{reports/{name}: {{cache: false}}}}" for name in OUTPUTS)
    pipeline = f"stages: {{a: {{cmd: python src/stage.py, outs: [{outs}]}}}}"
    config = WRITTEN[".dvc/config"].decode()
    put(tmp_path, {"dvc.yaml": pipeline, ".dvc/config": config})
    lock(tmp_path)
    return Study(tmp_path)


def lock(root):
    with Repo(str(root)) as repo:
        [stage] = repo.index.stages
        stage.save(run_cache=False)
        stage.dump(update_pipeline=False)


@pytest.fixture
def recorded(tmp_path):
    rerun(study := Study(tmp_path), FIRST)
    return study


@pytest.fixture(params=["recorded", "early"])
def study(request):
    return request.getfixturevalue(request.param)


def test_stale_files_go_and_added_ones_stay(study, caplog):
    caplog.set_level("INFO")
    put(study.reports, MINE)
    for _ in range(2):
        assert rerun(study, SECOND) == (SECOND | MINE, {})
    assert rerun(study, {}) == (MINE, {})
    assert (caplog.text, (study.root / "set-aside").exists()) == ("", False)


def test_edits_are_set_aside_and_never_overwritten(study, caplog):
    caplog.set_level("INFO")
    put(study.reports, edits := dict.fromkeys(FIRST, "edit"))
    assert rerun(study, SECOND) == (SECOND, edits)
    put(study.reports, {"page.html": "again"})
    assert rerun(study, SECOND) == (SECOND, edits | {"page.2.html": "again"})
    said = caplog.text
    assert all(str(study.root / "set-aside" / name) in said for name in [*edits, "page.2.html"])

    subprocess.run(["git", "init", "--quiet"], cwd=study.root, check=True)
    listing = ["git", "ls-files", "--others", "--exclude-standard"]
    assert b"set-aside" not in subprocess.check_output(listing, cwd=study.root)


def test_an_added_file_whose_name_is_needed_is_set_aside(study):
    put(study.reports, {"figures/a/new.png": "m"})
    new = {"figures/a/new.png": "2"}
    assert rerun(study, new) == (new, {"figures/a/new.png": "m"})


def test_added_files_outlive_a_stage_that_empties_its_folder_and_fails(study):
    put(study.reports, MINE)
    with pytest.raises(KeyError), outputs.replacing(study, OUTPUTS):
        shutil.rmtree(study.reports / "figures")
        put(study.reports, {"figures/a/half.png": "2"})
        raise KeyError
    assert rerun(study, SECOND) == (SECOND | MINE, {})


def test_a_killed_stage_loses_nothing_and_leaves_nothing_stale(recorded):
    put(recorded.reports, MINE | {"page.html": "edit"})
    program = f"""
import os, pathlib, time
from ennui.pipeline import outputs
from ennui.core import study
with outputs.replacing(study.Study(pathlib.Path.cwd()), {OUTPUTS}):
    time.sleep(0.05)
    for name in ("x", "half"):
        pathlib.Path(f"reports/figures/a/{{name}}.png").write_text("2")
    os._exit(0)
"""
    subprocess.run([sys.executable, "-c", program], cwd=recorded.root, check=True)
    aside = {"page.html": "edit", "figures/a/half.png": "2"}
    assert rerun(recorded, SECOND) == (SECOND | MINE, aside)


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("<<")])
def test_without_its_record_todays_lock_does_not_claim_added_files(early, damage):
    put(early.reports, MINE)
    rerun(early, SECOND)
    pipeline = early.root / "dvc.yaml"
    pipeline.write_text(pipeline.read_text().replace("src/stage.py", "-m ennui.stage"))
    lock(early.root)
    damage(written.path(early))
    assert rerun(early, SECOND) == (SECOND | MINE, {})
