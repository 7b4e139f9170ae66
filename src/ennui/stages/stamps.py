"""Results that a plain `dvc repro` does not recompute carry a stamp of how they were made."""

import hashlib
import subprocess
from pathlib import Path

from ennui.core.checkpoint import versions
from ennui.core.study import Study, input_files, write_json
from ennui.core.writing import write_text
from ennui.data.table import features


def commit(root: Path) -> str:
    if not (root / ".git").exists():
        return "unknown"

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=root, text=True).strip()

    edited = git("status", "--porcelain", "--", "src", "dvc.yaml", "*params.yaml")
    return git("rev-parse", "--short=12", "HEAD") + (" with edits" if edited else "")


def publish(study: Study, folder: Path, **notes: object) -> None:
    """Copy a study's scores, which are aggregates, and describe the study beside them."""
    write_text(folder / "scores.csv", (study.reports / "scores.csv").read_text(encoding="utf-8"))
    folds, winners = study.load("folds"), study.load("selection/winners")
    picks, params = winners[winners["selected"]].sort_values("scope"), study.params
    unread = {"profiles", "jobs", "extra_chapters"}
    stamp = {
        "data_sha256": _hash(study.root / params.data.path),
        "rows": len(folds),
        "people": folds["person"].nunique(),
        "features": features(study.load("table/rows")).shape[1],
        "positives": int(folds["positive"].sum()),
        "people_with_positives": folds.loc[folds["positive"], "person"].nunique(),
        "distinct_models": int(winners["candidates"].sum()),
        "selected": {p.scope: f"{p.model}, approach {p.approach}" for p in picks.itertuples()},
        "subsampled": sorted(set(winners.loc[winners["sample"] > 0, "model"])),
        "params": params.model_dump(exclude=unread) | {"budget": params.budget.model_dump()},
        "versions": versions(),
    }
    write_json(folder / "stamp.json", notes | stamp)


def _hash(source: Path) -> str:
    digest = hashlib.sha256()
    for path in input_files(source):
        digest.update(path.read_bytes())
    return digest.hexdigest()
