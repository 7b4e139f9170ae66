"""However a run fails, its user gets one message with the cause."""

import pytest

from ennui.core.errors import InputError
from ennui.core.lock import restore_lockfile
from ennui.core.study import Study
from ennui.core.writing import write_whole
from ennui.pipeline.files import TEMPLATE, WRITTEN
from ennui.pipeline.repro import repro


@pytest.mark.parametrize(
    ("stage", "cause"),
    [
        ("{cmd: python -m ennui.stage table}", "^There is nothing at .*boredomapp.json"),
        ("{cmd: python -m ennui.stage folds}", "^The stage mine failed: FileNotFoundError"),
        ("{command: 1}", "(?s)^DVC stopped.*extra keys"),
    ],
)
def test_a_failure_is_told_by_its_cause(tmp_path, stage, cause):
    write_whole(tmp_path / ".dvc" / "config", WRITTEN[".dvc/config"])
    write_whole(tmp_path / "params.yaml", (TEMPLATE / "params.yaml").read_bytes())
    write_whole(tmp_path / "dvc.yaml", f"stages: {{mine: {stage}}}".encode())
    with pytest.raises(InputError, match=cause):
        repro(Study(tmp_path), None)


def test_a_kill_while_dvc_lists_its_paths_in_use_does_not_stop_later_runs(tmp_path):
    write_whole(tmp_path / ".dvc" / "config", WRITTEN[".dvc/config"])
    write_whole(tmp_path / ".dvc" / "tmp" / "rwlock", b"")
    write_whole(tmp_path / "dvc.yaml", b"stages: {mine: {cmd: python --version}}")
    restore_lockfile(Study(tmp_path))
    repro(Study(tmp_path), None)
    assert "python --version" in (tmp_path / "dvc.lock").read_text()
