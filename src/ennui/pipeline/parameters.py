"""A study's params.yaml, with the options of one run applied and checked against the data."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ennui import models
from ennui.core.errors import InputError, suggest
from ennui.core.params import Data, Options, Params, Verdict, read_yaml, validate, validate_as
from ennui.core.study import Study, read_json
from ennui.data.formats.files import kind
from ennui.data.formats.grid import tidy
from ennui.data.groups import resolve_groups
from ennui.data.missing import as_number
from ennui.data.sources import keys_of_windows, read, scale
from ennui.data.table import Reading
from ennui.evaluation.folds import assign
from ennui.pipeline import model_option
from ennui.pipeline.files import INPUT, TEMPLATE, input_path
from ennui.pipeline.summary import Summary

STORED_FRAME = Path("table.parquet")  # the file in which a study keeps a DataFrame
OF_DATA = [name for name in Options.model_fields if name != "sentinels"]
OF_STUDY = ["threshold", "subject", "models", "profile", "seed", "jobs"]
OF_VERDICT = ["groups", "rivals"]
OF_RATING = ["scale", "positive", "order"]
LISTS = ["scale", "order", "features", "drop", "fill_down", "missing", "keep", "rivals"]


def as_changes(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options of `ennui run` that were given, nested like params.yaml."""
    known = [*OF_DATA, *OF_STUDY, *OF_VERDICT]
    if unknown := [name for name in options if name not in known]:
        raise InputError(f"There is no option {unknown[0]!r}. {suggest(unknown[0], known)}")
    parsers = {"models": model_option.parse, "groups": _groups}
    given: dict[str, Any] = {
        name: parsers.get(name, _plain)(value)
        for name, value in options.items()
        if value is not None
    }
    for name in given.keys() & LISTS:
        given[name] = given[name] if isinstance(given[name], list) else [given[name]]
    if len(given.get("scale", [0, 1])) != 2:
        raise InputError("The scale needs its two ends, as in scale=(1, 7).")
    if len(given.get("order", [])) == 1:
        given["order"] = [answer.strip() for answer in str(given["order"][0]).split(",")]
    if "positive" in given:
        given["positive"] = str(given["positive"])
    data = {name: given.pop(name) for name in OF_DATA if name in given}
    verdict = {name: given.pop(name) for name in OF_VERDICT if name in given}
    return given | {"data": data} | ({"verdict": verdict} if verdict else {})


def _groups(given: Any) -> dict[str, list[str]]:
    """From a mapping of names to a glob or several, or from texts of the form NAME=GLOB."""
    if isinstance(given, Mapping):
        pairs = [(str(name), _plain(globs)) for name, globs in given.items()]
    else:
        texts = given if pd.api.types.is_list_like(given) else [given]
        pairs = [str(text).partition("=")[::2] for text in texts]
    groups: dict[str, list[str]] = {}
    for name, globs in pairs:
        if not (name.strip() and globs):
            raise InputError(
                f"The group {name!r} needs a name and a pattern, as in --group 'location=gps_*' "
                "or groups={'location': 'gps_*'}."
            )
        groups.setdefault(name.strip(), []).extend(globs if isinstance(globs, list) else [globs])
    return groups


def estimator_files(changes: Mapping[str, Any]) -> dict[str, bytes]:
    """The pickled estimators that `changes` bring, by their paths in the study's folder."""
    chosen = model_option.parse(changes.get("models") or [])
    return {path: content for model in chosen for path, content in model.files.items()}


def _plain(value: Any) -> Any:
    """As YAML can hold it."""
    if pd.api.types.is_list_like(value):
        return [_plain(each) for each in value]
    return value.item() if isinstance(value, np.generic) else value


def resolve_params(
    out: Path | None, table: Path | pd.DataFrame | None, changes: Mapping[str, Any]
) -> tuple[Any, Summary]:
    """The document to write, comments and all. Whatever is wrong is refused here, before work."""
    home = out if out and (out / "params.yaml").exists() else TEMPLATE
    params = read_yaml(home / "params.yaml")
    if home == TEMPLATE:  # a checkout's own chapters are not a new study's
        params["extra_chapters"] = []
    before, changes = validate(params).data, dict(changes)
    threshold, chosen_models = changes.pop("threshold", None), changes.pop("models", None)
    _apply(params, table, changes)
    if chosen_models is not None:
        _choose_models(params, model_option.parse(chosen_models), out or Path())

    chosen = _validate_options(params)
    _check_models(chosen, out or Path(), estimator_files({"models": chosen_models}))
    rescaled = any(getattr(chosen.data, n) != getattr(before, n) for n in OF_RATING)
    if threshold is None and not (rescaled or (home == out and _followed_range(home, chosen))):
        threshold = params["threshold"]
    reading = _read(home, table, chosen, threshold is None)
    params["threshold"] = _threshold(threshold, reading, chosen.data)
    if reading.order:  # so that other tables, which do not declare it, are read alike
        params["data"]["order"] = list(reading.order)
    assign(reading.table, params["threshold"], chosen.budget.folds, chosen.seed)
    return params, Summary(reading, validate(params))


def read_without_study(table: Path | pd.DataFrame | None, changes: Mapping[str, Any]) -> Summary:
    """As a new study would read it, but with no thought of classes."""
    params = read_yaml(TEMPLATE / "params.yaml")
    _apply(params, table, changes)
    chosen = _validate_options(params)
    return Summary(_read(TEMPLATE, table, chosen, needs_threshold=False), chosen)


def _apply(params: Any, table: Path | pd.DataFrame | None, changes: Mapping[str, Any]) -> None:
    before, changes, data = validate(params).data, dict(changes), dict(changes.get("data", {}))
    if table is not None and not data.keys() & {"person", "rating"}:
        data = keys_of_windows(table) | data
    _point_at(params, before, STORED_FRAME if isinstance(table, pd.DataFrame) else table, data)
    _add_codes(params["data"], data)
    # An older study has no such section. Groups that are given replace the stored ones.
    stored = {**Verdict().model_dump(), **params.setdefault("verdict", {})}
    params["verdict"].update(stored | changes.pop("verdict", {}))
    _merge(params, changes | {"data": data})


def _validate_options(params: Any) -> Params:
    return validate_as(Params, {**params, "threshold": params["threshold"] or 0}, "the options")


def _read(
    home: Path, table: Path | pd.DataFrame | None, params: Params, needs_threshold: bool
) -> Reading:
    source = home / params.data.path if table is None else table
    reading = read(source, params.data, needs_threshold)
    _refuse_one_value(reading, params.data)
    resolve_groups(reading, params.verdict.groups, params.verdict.rivals)
    return reading


def _add_codes(stored: Any, data: dict[str, Any]) -> None:
    """--missing and --keep add to the study's lists. A bare number is one more sentinel."""
    codes = {str(code): as_number(str(code)) for code in data.pop("missing", [])}
    added: dict[str, list[Any]] = {
        "sentinels": [number for number in codes.values() if number is not None],
        "missing": [code for code, number in codes.items() if number is None],
        "keep": list(map(str, data.pop("keep", []))),
    }
    for name, values in added.items():
        if values:
            data[name] = list(dict.fromkeys([*stored.get(name, []), *values]))


def _check_models(params: Params, root: Path, unwritten: Mapping[str, bytes]) -> None:
    """An estimator that is yet to be written to the study has been checked as an object."""
    model_option.check_names([*params.all_models, *params.verdict.regressors])
    for name, entry in params.verdict.regressors.items():
        if str(entry.get("estimator")) not in unwritten:
            model_option.read_estimator(name, entry, root)
    defaults = _default_models()
    for name in params.all_models:
        entry = params.entry(name)
        if name in params.boosters and models.is_custom(entry):
            raise InputError(f"In params.yaml, move {name} from boosters to models.")
        # The template's are sound, and importing every family takes seconds.
        if entry != defaults.get(name) and str(entry.get("estimator")) not in unwritten:
            models.ModelSpec.read(name, entry, root)


def _default_models() -> dict[str, Any]:
    template = read_yaml(TEMPLATE / "params.yaml")
    return {**template["models"], **template["boosters"]}


def _followed_range(out: Path, params: Params) -> bool:
    """Whether the threshold is the middle of the last table's scale, and so should move with it."""
    about = Study(out).results / "table" / "about.json"
    return about.exists() and params.threshold == sum(read_json(about)["scale"]) / 2


def _refuse_one_value(reading: Reading, data: Data) -> None:
    ratings = reading.table["rating"]
    if len(reading.people) == 1:
        raise InputError(
            f"Column {data.person or 'person'!r} has one value in every rated row, so there is one "
            "person and nobody to test on. Name the column of people's ids with --person."
        )
    if ratings.nunique() == 1:
        raise InputError(
            f"Every rating is {ratings[0]:g} in column {data.rating or 'answer'!r}, so there is "
            "one class and nothing to predict. Check --rating, and any --scale or --missing."
        )


def _threshold(given: float | str | None, reading: Reading, data: Data) -> float:
    """From a number, or an answer's words, or else the middle of the scale."""
    if given is not None:
        worded = {tidy(label): float(number) for number, label in reading.labels.items()}
        number = worded.get(tidy(given)) if isinstance(given, str) else given
        if number is None and (number := as_number(str(given))) is None:
            hint = suggest(tidy(given), worded) if worded else "Give a number."
            raise InputError(f"The threshold {given!r} is not a rating. {hint}")
        return number
    if (ratings := reading.table["rating"]).nunique() == 2:
        return float(ratings.unique().mean())
    middle = sum(scale(reading, data)) / 2
    return float(middle // 1 + 1) if reading.order else middle  # Neutral is not Agree


def _point_at(params: Any, before: Data, table: Path | None, given: Mapping[str, Any]) -> None:
    """Name the input, and forget what described another rating."""
    data = params["data"]
    rating, item = given.get("rating", before.rating), given.get("item", before.item)
    same = tidy(rating) == tidy(before.rating)
    if not same or item != before.item or (table and not before.path.startswith(INPUT)):
        params["threshold"] = None
        item = item if same else given.get("item")
        named = item and "*" not in item and item.rpartition("=")[2]
        params["subject"] = named or rating or "boredom"
        _forget(data, *OF_RATING, *([] if same else ["item", "wide"]))
    if table:
        if table.is_dir():
            data["reader"] = "extrasensory"
        elif kind(table) == ".json" and not rating:
            data["reader"] = "boredomapp"
        else:
            data["reader"] = "table"
        if data["path"] != input_path(table):
            _forget(data, "sheet", "encoding", "decimal")
        data["path"] = input_path(table)


def _forget(section: Any, *keys: str) -> None:
    section.update({key: getattr(Options(), key) for key in keys if key in section})


def _choose_models(params: Any, chosen: list[model_option.ChosenModel], root: Path) -> None:
    """A model that is only named keeps the settings that the study, or else the template, has."""
    own = params["verdict"]["regressors"]
    known = {**_default_models(), **params["models"], **params["boosters"], **own}
    entries: dict[str, Any] = {}
    regressors: dict[str, Any] = {}
    for model in chosen:
        # Names on the command line are read in lower case.
        name = next((n for n in known if n.lower() == model.name and not model.entry), model.name)
        stored = known.get(name, {})
        if model.entry is None and name not in known:
            models.check_name(name)
        only_named = model.entry in (None, {"estimator": stored.get("estimator")})
        regresses = name in own if only_named else model_option.is_regressor(model, root)
        (regressors if regresses else entries)[name] = stored if only_named else model.entry
    if regressors and not entries:
        raise InputError(
            f"{next(iter(regressors)).capitalize()} is a regressor, which only the verdict "
            "fits. A study also needs a classifier: add one, such as logistic, or use "
            "`ennui evaluate`."
        )
    params["verdict"]["regressors"] = regressors
    boosting = read_yaml(TEMPLATE / "params.yaml")["boosters"]
    boosters = {n: e for n, e in entries.items() if n in boosting and not models.is_custom(e)}
    rest = {name: entry for name, entry in entries.items() if name not in boosters}
    params["models"] = rest if rest or not boosters else {"tree": known["tree"]}  # one to boost
    params["boosters"] = boosters


def _merge(into: Any, changes: Mapping[str, Any]) -> None:
    for name, value in changes.items():
        if isinstance(value, Mapping) and isinstance(into.get(name), Mapping):
            _merge(into[name], value)
        else:
            into[name] = value
