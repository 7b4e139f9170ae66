"""From the `data` section of params.yaml to a clean table."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from ennui.core.errors import InputError
from ennui.core.params import Data
from ennui.data.boredomapp import read_boredomapp
from ennui.data.clean import clean
from ennui.data.extrasensory import read_extrasensory
from ennui.data.plain import read_table
from ennui.data.reading import unwanted_columns
from ennui.data.table import Reading, Removal, features
from ennui.data.times import ZERO, Times


def read(path: Path, data: Data, needs_threshold: bool = False) -> Reading:
    """With `needs_threshold`, ratings whose middle is unsure are refused."""
    if not path.exists():
        raise InputError(f"There is nothing at {path}. Check the path.")
    if data.reader == "boredomapp":
        if data.person or data.rating or data.time:
            raise InputError("--person, --rating and --time name columns, so give a table too.")
        reading = read_boredomapp(path)
    elif data.reader == "extrasensory":
        reading = read_extrasensory(path, data.rating or "BORED")
        utc = Times(reading.table["time"], pd.Series(ZERO, reading.table.index))
        reading = replace(reading, clock=utc.local(data.timezone))
    else:  # A table's sentinels are blank already, so that none is looked for in a flag.
        return clean(read_table(path, data, needs_threshold), (), data.scale)
    unwanted = unwanted_columns(list(features(reading.table)), data)
    removals = (*reading.removals, *(Removal("column", why, 1, n) for n, why in unwanted.items()))
    reading = replace(reading, table=reading.table.drop(columns=list(unwanted)), removals=removals)
    return clean(reading, data.sentinels, data.scale)


def scale(reading: Reading, data: Data) -> tuple[float, float]:
    rating = reading.table["rating"]
    return data.scale or reading.scale or (float(rating.min()), float(rating.max()))
