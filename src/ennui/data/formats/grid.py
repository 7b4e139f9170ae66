"""A table as text, before any cell is understood."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from unicodedata import normalize

import pandas as pd

from ennui.core.errors import InputError

MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 1_000_000, 5_000, 50_000_000
ROWS_TO_HEADER = 50
CHUNK_ROWS = 5_000  # held as Python strings at a time, which take ten times the memory


@dataclass(frozen=True)
class Request:
    """What the user said about the file. `keys` are the person, the rating and any time."""

    keys: list[str]
    sheet: str | None = None
    encoding: str | None = None
    target: str | None = None  # the rating, where the keys are other columns

    @property
    def rating(self) -> str:
        return self.target or self.keys[1]


@dataclass(frozen=True)
class Grid:
    cells: pd.DataFrame  # text under the file's own headers, indexed by the user's row numbers
    read_as: str
    delimiter: str = ""


def tidy(header: object) -> str:
    """A column's name, whatever its letter case and spacing."""
    return " ".join(normalize("NFKC", str(header)).replace("\u200b", "").split()).lower()


def check_shape(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise InputError(
            f"The table has {rows:,} rows and {columns:,} columns. The limits are {MOST_ROWS:,} "
            f"rows, {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells: keep one row for each "
            "answer, and only the columns that you need."
        )


def likeness(row: Sequence[str], keys: list[str]) -> tuple[int, int]:
    """How much a row looks like the header: by the key columns that it names, then by its words."""
    names = set(map(tidy, row))
    return len(names.intersection(keys)), sum(name[:1].isalpha() for name in names)


def tabulate(header: Sequence[str], rows: Iterable[list[str]], first: int) -> pd.DataFrame:
    width, parts, numbered = len(header), [], enumerate(rows, first)
    while chunk := dict(islice(numbered, CHUNK_ROWS)):
        for number, row in chunk.items():
            if "".join(row[width:]).strip():
                raise InputError(
                    f"Row {number} has {len(row)} cells, but the header has {width}. "
                    "Name every column, and quote any cell that contains the separator."
                )
        padded = [row[:width] + [""] * (width - len(row)) for row in chunk.values()]
        parts.append(pd.DataFrame(padded, list(chunk), range(width), dtype="str"))
    cells = pd.concat(parts) if parts else pd.DataFrame(columns=range(width), dtype="str")
    return cells.set_axis(header, axis=1)
