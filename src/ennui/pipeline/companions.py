"""Run a companion study as a DVC project of its own, which the main one does not see."""

import importlib

from ennui.companions.shared.run import CompanionRun
from ennui.core import lock
from ennui.core.checkpoint import versions
from ennui.core.params import read_yaml, write_yaml
from ennui.core.study import read_json, write_json
from ennui.core.writing import write_whole
from ennui.pipeline import files, outputs, stamps
from ennui.pipeline.fingerprints import fingerprint
from ennui.pipeline.project import locked
from ennui.pipeline.repro import repro

SIMULATED = "simulated"  # in place of the data's hash


def update(run: CompanionRun) -> None:
    """Rerun the stages whose data, code or settings have changed, and publish the aggregates."""
    run.settings(importlib.import_module(f"{run.package.__name__}.settings").Settings)  # or refuse
    data_sha256 = data_hash(run)
    run.root.mkdir(parents=True, exist_ok=True)
    with locked(run.root):
        lay_out(run, data_sha256)
        lock.restore_lockfile(run)
        repro(run, None)
        publish(run, data_sha256)


def data_hash(run: CompanionRun) -> str:
    if run.simulated:
        return SIMULATED
    folder = run.data(run.package.FOLDERS[0]).parent
    return stamps.digest(*(folder / n for n in run.package.FOLDERS if (folder / n).is_dir()))


def lay_out(run: CompanionRun, data_sha256: str) -> None:
    """Write the DVC project, with a file for each stage that changes with its data and its code."""
    pipeline = read_yaml(run.definition / "dvc.yaml")
    write_yaml(run.root / "dvc.yaml", {"vars": [{"source": run.source}], **pipeline})
    write_whole(run.root / "params.yaml", (run.definition / "params.yaml").read_bytes())
    write_whole(run.root / ".dvc" / "config", files.WRITTEN[".dvc/config"])
    libraries = versions()
    for stage in pipeline["stages"]:
        code = fingerprint(f"{run.package.__name__}.{stage}")
        hashes = {"data": data_sha256, "code": code, "libraries": libraries}
        write_json(run.root / "input" / stage, hashes)


def publish(run: CompanionRun, data_sha256: str) -> None:
    """Copy the stages' tables of aggregates to reports/, and stamp them."""
    folders = [run.results / stage for stage in sorted(stages(run))]
    stamp = {"commit": stamps.commit(run.main.root)}
    for about in (path for folder in folders for path in folder.glob("about.json")):
        stamp |= read_json(about)
    stamp |= stamps.provenance(data_sha256, read_yaml(run.definition / "params.yaml"))
    with outputs.replacing(run.main, [f"{run.name}/{run.source}"]):
        for table in (path for folder in folders for path in folder.glob("*.csv")):
            write_whole(run.reports / table.name, table.read_bytes())
        write_json(run.reports / "stamp.json", stamp)


def stages(run: CompanionRun) -> list[str]:
    return list(read_yaml(run.definition / "dvc.yaml")["stages"])
