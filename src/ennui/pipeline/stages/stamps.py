"""Results that a plain `dvc repro` does not recompute carry a stamp of how they were made."""

from pathlib import Path
from typing import Any

import pandas as pd

from ennui.core.checkpoint import versions
from ennui.core.scores import model_name
from ennui.core.stamps import digest
from ennui.core.study import Study, write_csv, write_json
from ennui.core.writing import write_text
from ennui.data.table import features
from ennui.evaluation.targets import GENES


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
    unread = {"profiles", "jobs", "extra_chapters", "subject", "credit", "deployment"}
    budget = {"budget": params.budget.model_dump(mode="json")}
    return {
        "data_sha256": digest(study.root / params.data.path),
        "params": params.model_dump(mode="json", exclude=unread) | budget,
        "versions": versions(),
    }
