"""A study's params.yaml, with the options of one run applied and checked against the data."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ennui import models
from ennui.core.errors import InputError, suggest
from ennui.core.params import Data, Params, read_yaml, validate, validate_as
from ennui.core.study import Study, read_json
from ennui.data.boredomapp import RANGES
from ennui.data.formats.files import kind
from ennui.data.formats.grid import tidy
from ennui.data.sources import read, scale
from ennui.data.table import Reading
from ennui.evaluation.folds import assign
from ennui.project.files import INPUT, TEMPLATE, input_path
from ennui.project.summary import Summary

HEADER_LENGTH = 10_000
LONE_GAP = 0.8  # of the ratings' range
OF_DATA = ["person", "rating", "time", "scale", "positive", "drop", "missing", "sheet", "encoding"]
OF_STUDY = ["threshold", "subject", "models", "profile", "seed", "jobs"]


def as_changes(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options of `ennui run` that were given, nested like params.yaml."""
    known = [*OF_DATA, *OF_STUDY]
    if unknown := [name for name in options if name not in known]:
        raise InputError(f"There is no option {unknown[0]!r}. {suggest(unknown[0], known)}")
    given = {name: value for name, value in options.items() if value is not None}
    if isinstance(given.get("models"), str):
        given["models"] = given["models"].replace(",", " ").lower().split()
    for name in given.keys() & {"scale", "drop", "missing", "models"}:
        given[name] = np.atleast_1d(given[name])
    given = {name: np.asarray(value).tolist() for name, value in given.items()}  # as plain Python
    if "positive" in given:
        given["positive"] = str(given["positive"])
    data = {name: given.pop(name) for name in OF_DATA if name in given}
    return given | {"data": data}


def settle(out: Path | None, table: Path | None, changes: Mapping[str, Any]) -> tuple[Any, Summary]:
    """The document to write, comments and all. Whatever is wrong is refused here, before work."""
    home = out if out and (out / "params.yaml").exists() else TEMPLATE
    params = read_yaml(home / "params.yaml")
    if home == TEMPLATE:
        params["extra_chapters"] = []
    elif isinstance(params, dict) and "deployment" not in params:
        params["deployment"] = read_yaml(TEMPLATE / "params.yaml")["deployment"]
    before, data = validate(params).data, dict(changes.get("data", {}))
    if table and not data.keys() & {"person", "rating"}:
        data = _keys_of_windows(table) | data
    _point_at(params, before, table, data.get("rating", before.rating))
    if codes := data.pop("missing", None):
        data["sentinels"] = list(dict.fromkeys([*params["data"]["sentinels"], *codes]))
    _merge(params, {n: v for n, v in changes.items() if n != "models"} | {"data": data})
    if "models" in changes:
        _choose_models(params, changes["models"])

    chosen = validate_as(Params, {**params, "threshold": params["threshold"] or 0}, "the options")
    if home == out:  # the template's are sound, and importing every family takes seconds
        _check_models(home, chosen)
    reading = read(table or home / chosen.data.path, chosen.data)
    rescaled = (chosen.data.scale, chosen.data.positive) != (before.scale, before.positive)
    moved = rescaled or (home == out and _followed_range(home, chosen))
    if params["threshold"] is None or (moved and "threshold" not in changes):
        params["threshold"] = _middle(reading, chosen.data)
    assign(reading.table, params["threshold"], chosen.budget.folds, chosen.seed)
    return params, Summary(reading, validate(params))


def as_stored(params: Any, out: Path) -> None:
    """Take out the sections that an upgrade added: the study's own code would refuse them."""
    if (out / "params.yaml").exists():
        for name in params.keys() - read_yaml(out / "params.yaml").keys():
            del params[name]


def _keys_of_windows(table: Path) -> dict[str, str]:
    """The table that `ennui windows` wrote needs no column named."""
    if table.is_file() and table.suffix.lower() == ".csv":
        with table.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            names = next(csv.reader([file.readline(HEADER_LENGTH)]), [])
        if names[:2] == ["person", "time"] and names[3:5] == list(RANGES)[:2]:
            return {"person": "person", "time": "time", "rating": names[2]}
    return {}


def _check_models(out: Path, params: Params) -> None:
    """A family that the user added to the study's own code is checked by its stage."""
    added = {path.stem for path in out.glob("src/ennui/models/*.py")} - set(models.names())
    for name, fixed in (params.models | params.boosters).items():
        if name not in added:
            models.check(name, fixed)


def _followed_range(out: Path, params: Params) -> bool:
    """Whether the threshold is the middle of the last table's scale, and so should move with it."""
    about = Study(out).results / "table" / "about.json"
    return about.exists() and params.threshold == sum(read_json(about)["scale"]) / 2


def _middle(reading: Reading, data: Data) -> float:
    values = np.unique(reading.table["rating"])
    if len(values) == 1:
        raise InputError(
            f"Every rating is {values[0]:g}, so there is one class and nothing to predict. "
            "Check --rating, and any --scale or --missing."
        )
    if len(values) == 2:
        return float(values.mean())
    if data.scale is None and np.diff(values).max() > LONE_GAP * np.ptp(values):
        gap = np.diff(values).argmax()
        raise InputError(
            f"The ratings jump from {values[gap]:g} to {values[gap + 1]:g}, as if one side were a "
            "code for no answer. Name it with --missing, or give the scale with --scale LOW HIGH."
        )
    return sum(scale(reading, data)) / 2


def _point_at(params: Any, before: Data, table: Path | None, rating: str | None) -> None:
    """Name the input, and forget what described another rating."""
    data = params["data"]
    if tidy(rating) != tidy(before.rating) or (table and not before.path.startswith(INPUT)):
        data["scale"] = params["threshold"] = None
        params["subject"] = rating or "boredom"
        _forget(data, "positive")
    if table:
        if table.is_dir():
            data["reader"] = "extrasensory"
        elif kind(table) == ".json" and not rating:
            data["reader"] = "boredomapp"
        elif data["reader"] != "csv":
            data["reader"] = "table"
        if data["path"] != input_path(table):
            _forget(data, "sheet", "encoding")
        data["path"] = input_path(table)


def _forget(section: Any, *keys: str) -> None:
    section.update({key: None for key in keys if key in section})


def _choose_models(params: Any, names: list[str]) -> None:
    """Keep the settings that the study, or else the template, has for each model."""
    defaults = read_yaml(TEMPLATE / "params.yaml")
    if unknown := [name for name in names if name not in {*models.names(), *params["models"]}]:
        raise InputError(f"There is no model {unknown[0]!r}. {suggest(unknown[0], models.names())}")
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
