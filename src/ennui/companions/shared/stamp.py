"""The first and the last stage of every companion: note the input, and publish the aggregates."""

from typing import Any

from ennui.companions.shared.run import CompanionRun
from ennui.core.checkpoint import versions
from ennui.core.params import read_yaml
from ennui.core.stamps import commit, digest
from ennui.core.study import read_json, write_json
from ennui.core.writing import write_whole


def note_input(run: CompanionRun) -> None:
    """DVC cannot watch a folder that only the environment names, so it watches this hash."""
    found = "simulated"
    if not run.simulated:
        folder = run.data(run.package.FOLDERS[0]).parent
        found = digest(*(folder / n for n in run.package.FOLDERS if (folder / n).is_dir()))
    run.save_json("input/about", {"data_sha256": found})


def publish(run: CompanionRun) -> None:
    stamp: dict[str, Any] = {"commit": commit(run.main.root)}
    for path in sorted(run.results.glob("*/about.json")):
        stamp |= read_json(path)
    tables = {path.name: path.read_bytes() for path in run.results.glob("*/*.csv")}
    for name, content in tables.items():
        write_whole(run.reports / name, content)
    stamp |= {"params": read_yaml(run.root / "params.yaml"), "versions": versions()}
    write_json(run.reports / "stamp.json", stamp)
