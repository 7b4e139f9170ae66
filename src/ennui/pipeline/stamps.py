"""Results that a plain `dvc repro` does not recompute carry a stamp of how they were made."""

import hashlib
import subprocess
from pathlib import Path
from typing import Any

import pandas as pd

from ennui.core.checkpoint import versions
from ennui.core.scores import model_name
from ennui.core.study import Study, input_files, write_csv, write_json
from ennui.core.writing import write_text
from ennui.data.table import features
from ennui.evaluation.targets import GENES


def commit(root: Path) -> str:
    """The checked-out commit, and whether code or parameters differ from it."""
    if not (root / ".git").exists():
        return "unknown"

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=root, text=True).strip()

    edited = git("status", "--porcelain", "--", "src", "*dvc.yaml", "*params.yaml")
    return git("rev-parse", "--short=12", "HEAD") + (" with edits" if edited else "")


def digest(*sources: Path) -> str:
    """The SHA-256 of files, and of the files in folders."""
    found = hashlib.sha256()
    for path in (path for source in sources for path in input_files(source)):
        found.update(path.read_bytes())
    return found.hexdigest()


def provenance(data_sha256: str, params: Any) -> dict[str, Any]:
    """The part of every stamp that says, beside the commit, what decided the results."""
    return {"data_sha256": data_sha256, "params": params, "versions": versions()}


def publish(study: Study, folder: Path, **notes: object) -> None:
    """Copy a study's scores, which are aggregates, and describe the study beside them."""
    write_text(folder / "scores.csv", (study.reports / "scores.csv").read_text(encoding="utf-8"))
    folds, winners = study.load("folds"), study.load("selection/winners")
    picks = winners[winners["selected"]].sort_values("scope")
    stamp = {
        "rows": len(folds),
        "people": folds["person"].nunique(),
        "features": features(study.load("table/rows")).shape[1],
        "positives": int(folds["positive"].sum()),
        "people_with_positives": folds.loc[folds["positive"], "person"].nunique(),
        "distinct_models": int(winners["candidates"].sum()),
        "selected": {p.scope: model_name(p.model, p.approach) for p in picks.itertuples()},
        "subsampled": sorted(set(winners.loc[winners["sample"] > 0, "model"])),
        "credit": study.params.credit,
    }
    if (verdicts := study.reports / "verdicts.csv").exists():
        write_text(folder / "verdicts.csv", verdicts.read_text(encoding="utf-8"))
        stamp["verdict"] = study.params.verdict.model_dump(mode="json")
    write_json(folder / "stamp.json", notes | stamp | conditions(study))
    if (study.results / "audit").exists():
        write_json(folder / "audit.json", study.load_json("audit/audit"))
    if (study.results / "targets").exists():
        write_csv(folder / "binnings.csv", _binnings(study))


def _binnings(study: Study) -> pd.DataFrame:
    """The best accuracy of the target grid, and the sizes of the classes."""
    means = study.load("targets/grid").groupby(["binning", *GENES])["accuracy"].mean()
    sizes = study.load("targets/classes").astype({"rows": str}).groupby("binning")["rows"]
    best = means.groupby("binning").max().to_frame()
    return best.assign(counts=sizes.agg("/".join)).reset_index()


def conditions(study: Study) -> dict[str, Any]:
    """Everything but the code that decides a study's scores."""
    params = study.params
    unread = {"profiles", "jobs", "extra_chapters", "subject", "credit", "deployment", "verdict"}
    budget = {"budget": params.budget.model_dump(mode="json")}
    chosen = params.model_dump(mode="json", exclude=unread) | budget
    return provenance(digest(study.root / params.data.path), chosen)
