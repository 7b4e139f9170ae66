import shutil
from pathlib import Path

import pytest

from ennui.companions.shared.run import HOME, CompanionRun
from ennui.companions.shared.stamp import publish
from ennui.core.params import read_yaml, write_yaml
from ennui.core.study import Study

ROOT = Path(__file__).parents[2]


@pytest.fixture
def companion(tmp_path_factory, monkeypatch):
    """Make a run outside the repository: on a folder of data, or else simulated."""

    def make(name, data=None, **changes):
        root = tmp_path_factory.mktemp("repository")
        shutil.copytree(ROOT / HOME / name, root / HOME / name)
        write_yaml(root / "params.yaml", {**read_yaml(ROOT / "params.yaml"), "jobs": 1})
        own = root / HOME / name / "params.yaml"
        write_yaml(own, {**read_yaml(own), **changes})
        monkeypatch.setenv("ENNUI_DATA", str(data or ""))
        return CompanionRun.of(Study(root), name, "real" if data else "simulated")

    return make


@pytest.fixture
def published():
    """Publish a run, and give the text of each file by its name."""

    def read(run):
        publish(run)
        return {path.name: path.read_text() for path in run.reports.iterdir()}

    return read
