"""Run one study of notebooks/real_data/params.yaml, and keep its aggregate results with a stamp."""

import hashlib
import os
import subprocess
from importlib.metadata import version
from pathlib import Path

from ennui import project
from ennui.core.errors import InputError
from ennui.core.params import read_yaml
from ennui.core.study import Study, write_json, write_text
from ennui.data.table import features

LIBRARIES = ["keras", "numba", "numpy", "pandas", "scikit-learn", "scipy"]


def run(main: Study, name: str) -> None:
    if not (folder := os.environ.get("ENNUI_DATA")):
        raise InputError("Say where the data are: make real DATA=DIR")
    entry = read_yaml(main.root / "notebooks" / "real_data" / "params.yaml")["studies"][name]
    changes, commit = entry["params"], _commit(main.root)
    source = Path(folder, changes["data"].pop("path"))
    study = project.run(main.root / "studies" / name, source, changes)

    out = main.reports / "real_data" / name
    write_text(out / "scores.csv", (study.reports / "scores.csv").read_text(encoding="utf-8"))
    stamp = {"title": entry["title"], "commit": commit, "data_sha256": _hash(source)}
    write_json(out / "stamp.json", stamp | _describe(study))


def _describe(study: Study) -> dict[str, object]:
    folds, winners = study.load("folds"), study.load("selection/winners")
    picks, params = winners[winners["selected"]].sort_values("scope"), study.params
    unread = {"profiles", "jobs", "extra_chapters"}
    return {
        "rows": len(folds),
        "people": folds["person"].nunique(),
        "features": features(study.load("table/rows")).shape[1],
        "positives": int(folds["positive"].sum()),
        "people_with_positives": folds.loc[folds["positive"], "person"].nunique(),
        "selected": {p.scope: f"{p.model}, approach {p.approach}" for p in picks.itertuples()},
        "subsampled": sorted(set(winners.loc[winners["subsampled"], "model"])),
        "params": params.model_dump(exclude=unread) | {"budget": params.budget.model_dump()},
        "versions": {library: version(library) for library in LIBRARIES},
    }


def _commit(root: Path) -> str:
    if not (root / ".git").exists():
        return "unknown"

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=root, text=True).strip()

    edited = git("status", "--porcelain", "--", "src", "notebooks", "dvc.yaml", "params.yaml")
    return git("rev-parse", "--short=12", "HEAD") + (" with edits" if edited else "")


def _hash(source: Path) -> str:
    digest = hashlib.sha256()
    for path in project.input_files(source):
        digest.update(path.read_bytes())
    return digest.hexdigest()
