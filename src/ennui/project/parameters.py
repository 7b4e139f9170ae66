"""A study's params.yaml, with the options of one run applied and checked against the data."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ennui import models
from ennui.core.errors import InputError
from ennui.core.params import Data, Params, read_yaml, validate
from ennui.core.study import Study, read_json
from ennui.data.sources import read, scale
from ennui.data.table import Reading
from ennui.evaluation.folds import assign
from ennui.project.files import INPUT, TEMPLATE, input_path

LONE_GAP = 0.8  # of the ratings' range


def settle(out: Path, table: Path | None, changes: Mapping[str, Any]) -> Any:
    """The document to write, comments and all. Whatever is wrong is refused here, before work."""
    home = out if (out / "params.yaml").exists() else TEMPLATE
    params = read_yaml(home / "params.yaml")
    if home == TEMPLATE:
        params["extra_chapters"] = []
    before = validate(params).data
    _point_at(params, before, table, changes.get("data", {}).get("rating", before.rating))
    _merge(params, {name: value for name, value in changes.items() if name != "models"})
    if "models" in changes:
        _choose_models(params, changes["models"])

    chosen = validate({**params, "threshold": params["threshold"] or 0}, "the options")
    for name, fixed in (chosen.models | chosen.boosters).items():
        models.check(name, fixed)
    reading = read(table or home / chosen.data.path, chosen.data)
    rescaled = chosen.data.scale != before.scale or (table and _followed_range(out, chosen))
    if params["threshold"] is None or (rescaled and "threshold" not in changes):
        params["threshold"] = _middle(reading, chosen.data)
    folds = assign(reading.table, params["threshold"], chosen.budget.folds, chosen.seed)
    rating = reading.table["rating"]
    print(
        f"{len(rating):,} ratings by {folds['person'].nunique()} people run from {rating.min():g} "
        f"to {rating.max():g}. The {folds['positive'].sum():,} from {params['threshold']:g} up "
        "are positive."
    )
    return params


def _followed_range(out: Path, params: Params) -> bool:
    """Whether the threshold is the middle of the last table's scale, and so should move with it."""
    about = Study(out).results / "table" / "about.json"
    return about.exists() and params.threshold == sum(read_json(about)["scale"]) / 2


def _middle(reading: Reading, data: Data) -> float:
    values = np.unique(reading.table["rating"])
    if len(values) == 2:
        return float(values.mean())
    if data.scale is None and len(values) > 2 and np.diff(values).max() > LONE_GAP * np.ptp(values):
        gap = np.diff(values).argmax()
        raise InputError(
            f"The ratings jump from {values[gap]:g} to {values[gap + 1]:g}, as if one side were a "
            "code for no answer. Give the ends of the scale, with --scale LOW HIGH."
        )
    return sum(scale(reading, data)) / 2


def _point_at(params: Any, before: Data, table: Path | None, rating: str | None) -> None:
    """Name the input, and forget what described another rating."""
    if rating != before.rating or (table and not before.path.startswith(INPUT)):
        params["data"]["scale"] = params["threshold"] = None
        params["subject"] = rating or "boredom"
    if table:
        of_file = "boredomapp" if table.suffix.lower() == ".json" else "csv"
        params["data"]["reader"] = "extrasensory" if table.is_dir() else of_file
        params["data"]["path"] = input_path(table)


def _choose_models(params: Any, names: list[str]) -> None:
    """Keep the settings that the study, or else the template, has for each model."""
    defaults = read_yaml(TEMPLATE / "params.yaml")
    if all(name in defaults["boosters"] for name in names):
        names = ["tree", *names]  # something to boost
    known = {**defaults["models"], **defaults["boosters"], **params["models"], **params["boosters"]}
    params["models"] = {n: known.get(n, {}) for n in names if n not in defaults["boosters"]}
    params["boosters"] = {n: known[n] for n in names if n in defaults["boosters"]}


def _merge(into: Any, changes: Mapping[str, Any]) -> None:
    for name, value in changes.items():
        if isinstance(value, Mapping) and isinstance(into.get(name), Mapping):
            _merge(into[name], value)
        else:
            into[name] = value
