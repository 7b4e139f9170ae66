import shutil
from pathlib import Path

import pytest

from ennui.companions.shared.run import CompanionRun
from ennui.companions.shared.settings import HOME
from ennui.core.params import read_yaml, write_yaml
from ennui.core.study import Study
from ennui.pipeline import companions

ROOT = Path(__file__).parents[2]


@pytest.fixture
def companion(tmp_path_factory, monkeypatch):
    """Make a run outside the repository: on a folder of data, or else simulated.

    A change to a section of params.yaml keeps the section's other settings.
    """

    def make(name, data=None, **changes):
        root = tmp_path_factory.mktemp("a repository")
        shutil.copytree(ROOT / HOME / name, root / HOME / name)
        write_yaml(root / "params.yaml", {**read_yaml(ROOT / "params.yaml"), "jobs": 1})
        params = read_yaml(own := root / HOME / name / "params.yaml")
        for key, value in changes.items():
            params[key] = {**params[key], **value} if isinstance(value, dict) else value
        write_yaml(own, params)
        monkeypatch.setenv("ENNUI_DATA", str(data or ""))
        return CompanionRun.of(Study(root), name, "real" if data else "simulated")

    return make


@pytest.fixture
def published():
    """Publish a run, and give the text of each file by its name."""

    def read(run):
        companions.publish(run, companions.data_hash(run))
        return {path.name: path.read_text() for path in run.reports.iterdir()}

    return read
