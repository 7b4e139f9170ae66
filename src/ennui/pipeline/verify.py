"""Recompute a study from nothing, and compare it with a reference that no stage writes."""

import platform
import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_info

from ennui.core import lock
from ennui.core.errors import InputError
from ennui.core.params import Data
from ennui.core.study import Study, read_json, write_json
from ennui.core.writing import write_whole
from ennui.pipeline import stamps
from ennui.pipeline.files import WRITTEN, pipeline_of_study
from ennui.pipeline.migrate import migrate
from ennui.pipeline.repro import repro

TOLERANCE = 0.005  # the reports round to two decimals
KEYS, VALUES = ["protocol", "approach", "model", "metric"], ["value", "low", "high"]
MOST_SHOWN = 20
# Its `discretize` turns a change in an eigenvector's last digit into other clusters.
FOLLOWS_ROUNDING = "spectral"


@dataclass(frozen=True)
class Outcome:
    passed: bool
    lines: list[str]


def record(root: Path) -> Path:
    """Bring the scores up to date, and make them the reference."""
    study = _open(root)
    migrate(study)
    lock.restore_lockfile(study)
    repro(study, None, "scores")
    write_whole(root / "reference" / "scores.csv", (study.reports / "scores.csv").read_bytes())
    write_json(root / "reference" / "stamp.json", _conditions(study))
    return root / "reference"


def verify(root: Path) -> Outcome:
    study, reference = _open(root), root / "reference"
    if not all((reference / name).exists() for name in ("scores.csv", "stamp.json")):
        raise InputError(f"{root} has no reference. Write one with: ennui verify --record")
    then, now = read_json(reference / "stamp.json"), _conditions(study)
    # An option that came after the reference was at its default.
    then["params"]["data"] = Data.model_validate(then["params"]["data"]).model_dump(mode="json")
    recorded, recomputed = _read(reference / "scores.csv"), recompute(study)
    compared = {"Recomputed scores": compare(recorded, recomputed)}
    if (study.reports / "scores.csv").exists():
        compared["reports/scores.csv"] = compare(recorded, _read(study.reports / "scores.csv"))
    rounded = _of_spectral(compared["Recomputed scores"], pd.concat([recorded, recomputed]))
    rounded = rounded[np.isfinite(rounded["difference"])]
    if then["processor"] == now["processor"]:
        rounded = rounded[:0]
    compared = {name: _without(rows, rounded) for name, rows in compared.items()}

    changes = {
        "Data": _changes(then["data_sha256"], now["data_sha256"], "SHA-256"),
        "Parameters": _changes(then["params"], now["params"]),
        "Libraries": _changes(then["versions"], now["versions"]),
        "Processor": _changes(then["processor"], now["processor"], "it"),
    }
    lines = [f"{name}: {'; '.join(found) or 'as recorded'}" for name, found in changes.items()]
    lines += [f"{name}: {_describe(rows)}" for name, rows in compared.items()]
    if len(rounded):
        lines.append(f"Spectral clustering, which follows the processor: {_describe(rounded)}")
    lines += _not_recomputed(study)
    largest = max(rows["difference"].to_numpy().max(initial=0) for rows in compared.values())
    if changes["Data"] or changes["Parameters"] or largest > TOLERANCE:
        return Outcome(False, [*lines, "Different from the reference."])
    same = f"Within {TOLERANCE} of" if largest else "Identical to"
    but = ", apart from spectral clustering" if len(rounded) else ""
    return Outcome(True, [*lines, f"{same} the reference{but}."])


def _conditions(study: Study) -> dict[str, Any]:
    """With what decides the last digit: NumPy's vector instructions, and the kernels of BLAS."""
    vectors = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    kernels = {library.get("architecture") or "" for library in threadpool_info()} - {""}
    processor = " ".join([platform.machine(), *vectors, *sorted(kernels)])
    return stamps.conditions(study) | {"processor": processor}


def _of_spectral(rows: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Its own rows, and those of `selected` under a protocol that picked it."""
    picked = scores.get("picked", scores["model"]).str.contains(FOLLOWS_ROUNDING, na=False)
    protocols = scores.loc[picked & (scores["model"] == "selected"), "protocol"]
    stands_for = (rows["model"] == "selected") & rows["protocol"].isin(protocols)
    return rows[(rows["model"] == FOLLOWS_ROUNDING) | stands_for]


def _without(rows: pd.DataFrame, excused: pd.DataFrame) -> pd.DataFrame:
    """Only the very number that this machine computes is excused, and never an edited one."""
    marked = rows.merge(excused, how="left", indicator=True)
    return rows[(marked["_merge"] == "left_only").to_numpy()]


def recompute(study: Study) -> pd.DataFrame:
    """In a folder with no lock file, result or checkpoint, so that nothing can be reused."""
    with TemporaryDirectory() as folder:
        fresh = Study(Path(folder))
        # The user's own estimators: as pickles, modules or packages.
        paths = (
            p for glob in ("estimators", "*.py", "*/__init__.py") for p in study.root.glob(glob)
        )
        own = [path.relative_to(study.root).parts[0] for path in paths]
        for name in ("params.yaml", study.params.data.path, *own):
            source, target = study.root / name, fresh.root / name
            if not target.resolve().is_relative_to(fresh.root.resolve()):
                if source.resolve() != target.resolve():
                    raise InputError(f"Give data.path in full, or move {name} into the study.")
            elif source.is_dir():
                shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                write_whole(target, source.read_bytes())
        write_whole(fresh.root / ".dvc" / "config", WRITTEN[".dvc/config"])
        write_whole(fresh.root / "dvc.yaml", pipeline_of_study())
        repro(fresh, None, "scores")
        return _read(fresh.reports / "scores.csv")


def compare(recorded: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """The numbers that differ, largest first. One that only one side has differs infinitely."""
    then, now = (s.melt(KEYS, VALUES, "column", "number") for s in (recorded, found))
    both = then.merge(now, "outer", [*KEYS, "column"], suffixes=(" then", " now"), indicator=True)
    numbers = both[["number then", "number now"]].set_axis(["recorded", "found"], axis=1)
    difference = (numbers["recorded"] - numbers["found"]).abs().round(6).fillna(np.inf)
    difference = difference.mask(numbers.isna().all(axis=1) & (both["_merge"] == "both"), 0)
    rows = both[[*KEYS, "column"]].join(numbers).assign(difference=difference)
    return rows[difference > 0].sort_values("difference", ascending=False, kind="stable")


def _open(root: Path) -> Study:
    if not all((root / name).is_file() for name in ("dvc.yaml", "params.yaml")):
        raise InputError(f"{root} is not a study. Give the folder that holds params.yaml.")
    return Study(root)


def _read(path: Path) -> pd.DataFrame:
    try:
        kinds = dict.fromkeys(KEYS, str) | dict.fromkeys(VALUES, float)
        scores = pd.read_csv(path, dtype=kinds | {"picked": str})
        return scores[list(kinds)].join(scores.filter(["picked"])).fillna({"approach": ""})
    except (ValueError, KeyError) as error:
        raise InputError(f"{path} is not a table of scores ({error}). Restore it.") from None


def _changes(then: Any, now: Any, name: str = "") -> list[str]:
    if isinstance(then, dict) and isinstance(now, dict):
        return [c for k in then | now for c in _changes(then.get(k), now.get(k), f"{name}.{k}")]
    return [] if then == now else [f"{name.lstrip('.')} was {then} and is {now}"]


def _describe(rows: pd.DataFrame) -> str:
    beyond = rows[rows["difference"] > TOLERANCE]
    if beyond.empty:
        return f"within {rows['difference'].max():g}" if len(rows) else "identical"
    table = beyond.head(MOST_SHOWN).to_string(index=False)
    return f"{len(beyond):,} of the numbers differ by over {TOLERANCE}. The largest:\n{table}"


def _not_recomputed(study: Study) -> list[str]:
    return [
        f"Not recomputed: {path.parent.relative_to(study.root).as_posix()}, from commit "
        f"{stamp['commit']} and data {stamp['data_sha256'][:12]}"
        for path in sorted(study.reports.rglob("stamp.json"))
        for stamp in [read_json(path)]
    ]
