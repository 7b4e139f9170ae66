"""From the `data` section of params.yaml to a clean table."""

from dataclasses import replace
from pathlib import Path

from ennui.core.errors import InputError
from ennui.core.params import Data
from ennui.data import formats
from ennui.data.boredomapp import read_boredomapp
from ennui.data.clean import clean
from ennui.data.extrasensory import read_extrasensory
from ennui.data.formats.grid import Request
from ennui.data.plain import interpret, key_names
from ennui.data.reading import ON_REQUEST, matching
from ennui.data.table import Reading, Removal, features


def read(path: Path, data: Data) -> Reading:
    if not path.exists():
        raise InputError(f"There is nothing at {path}. Check the path.")
    if data.reader == "boredomapp":
        if data.person or data.rating or data.time:
            raise InputError("--person, --rating and --time name columns, so give a table too.")
        reading = _without(read_boredomapp(path), data.drop)
    elif data.reader == "extrasensory":
        reading = _without(read_extrasensory(path, data.rating or "BORED"), data.drop)
    elif data.person and data.rating:
        request = Request(key_names(data.person, data.rating, data.time), data.sheet, data.encoding)
        reading = interpret(formats.load(path, request), request.keys, data.drop, data.positive)
        return clean(reading, data.sentinels, data.scale, data.find_codes)
    else:
        raise InputError("Name the table's columns of ids and ratings, with --person and --rating.")
    return clean(reading, data.sentinels, data.scale)


def scale(reading: Reading, data: Data) -> tuple[float, float]:
    rating = reading.table["rating"]
    return data.scale or (float(rating.min()), float(rating.max()))


def _without(reading: Reading, globs: list[str]) -> Reading:
    names = matching(features(reading.table).columns, globs)
    removals = (*reading.removals, *(Removal("column", ON_REQUEST, 1, name) for name in names))
    return replace(reading, table=reading.table.drop(columns=names), removals=removals)
