"""Catalogues and ratings: a user's own, TROMPA-MER's and SiTunes's."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ennui.core.errors import InputError
from ennui.data.formats.archives import found_in
from ennui.data.sheet import Sheet

TRACK = ["track", "cdr_track_num", "externalid", "item_id", "i_id_c", "track_id", "track_uri", "id"]
TITLE = ["title", "track_name", "music", "name"]
LISTENER = ["listener", "person", "user", "user_id", "userid"]
RATING, TIME = ["rating", "liked", "favsong"], ["time", "timestamp"]
OPTIONAL = ["danceability", "acousticness", "instrumentalness", "speechiness", "liveness"]
OPTIONAL += ["loudness", "popularity"]
MOODS = {"mood_valence": "emo_pre_valence", "mood_arousal": "emo_pre_arousal"}
RATINGS = {"listener": "str", "track": "str", "rating": float, "time": "datetime64[us]"}
RATINGS |= dict.fromkeys(MOODS, float)
# The files of the catalogue and of the ratings, and the credit.
LAYOUTS = {
    "TROMPA-MER": (
        "summary.csv",
        "data_*.json",
        "TROMPA-MER (Gómez-Cañón et al. 2022), doi:10.1007/s10844-022-00746-0",
    ),
    "SiTunes": ("music_info.csv", "interactions.csv", "SiTunes, by its authors"),
    "": ("catalogue.*", "ratings.*", "a catalogue and ratings of your own"),
}


class Music(NamedTuple):
    name: str
    credit: str
    catalogue: pd.DataFrame
    ratings: pd.DataFrame


def read_catalogue(path: str | Path) -> pd.DataFrame:
    """Read tracks: `title`, `arousal` and `valence` from 0 to 1, `tempo` and any of `OPTIONAL`."""
    sheet = Sheet.read(path, *TRACK, "energy", "arousal", "valence", "tempo")
    track = _ids(sheet.text(*TRACK, *TITLE, gaps=True))
    table = pd.DataFrame({"title": sheet.text(*TITLE, gaps=True) if sheet.has(*TITLE) else track})
    for names in (("arousal", "energy"), ("valence",)):
        table[names[0]] = values = sheet.numbers(*names, gaps=True)
        sheet.refuse(values, (values < 0) | (values > 1), "is not between 0 and 1.")
    for name in ["tempo", *filter(sheet.has, OPTIONAL)]:
        table[name] = sheet.numbers(name, gaps=True)
    table = table.fillna({"title": track}).set_axis(track.rename("track"))[track.notna().to_numpy()]
    named = table.reset_index(names="track").drop_duplicates(
        ["track", "arousal", "valence", "tempo"]
    )
    if len(twice := named["track"][named["track"].duplicated()]):
        raise InputError(
            f"{sheet.table} has different tracks called {twice.iloc[0]!r}. Give each its own "
            "id in a column `track`."
        )
    return table[~table.index.duplicated()]


def read_ratings(*paths: str | Path) -> pd.DataFrame:
    """Read `listener`, `track` and `rating`, with any `time` and mood before listening."""
    tables = [pd.DataFrame(columns=list(RATINGS)).astype(RATINGS)]
    for path in paths:
        sheet = Sheet.read(path, *LISTENER, *TRACK, *RATING)
        table = pd.DataFrame({"track": _ids(sheet.text(*TRACK, *TITLE))})
        table["listener"] = (
            _ids(sheet.text(*LISTENER)) if sheet.has(*LISTENER) else _sole_listener(sheet, table)
        )
        table["rating"] = sheet.numbers(*RATING, gaps=True)
        table["time"] = sheet.times(*TIME) if sheet.has(*TIME) else pd.NaT
        for name, other in MOODS.items():
            if sheet.has(name, other):
                table[name] = values = sheet.numbers(name, other, gaps=True)
                sheet.refuse(values, values.abs() > 1, "is not between -1 and 1.")
        tables.append(table.dropna(subset="rating").reindex(columns=list(RATINGS)).astype(RATINGS))
    if len({table["rating"].max() <= 1 for table in tables if len(table)}) > 1:
        raise InputError("Some files of ratings say yes or no, and others have a scale. Use one.")
    return pd.concat(tables).sort_values("time", kind="stable", ignore_index=True)


def usable(catalogue: pd.DataFrame) -> pd.DataFrame:
    if (complete := catalogue.dropna(subset=["arousal", "valence", "tempo"])).empty:
        raise InputError("No track in the catalogue has an arousal, a valence and a tempo.")
    return complete


def lowest_liked(ratings: pd.Series) -> float:
    """The lowest rating that is a like: 1 for yes or no, and 4 for five stars."""
    if ratings.isin([-1, 0, 1]).all():
        return 1
    if ratings.between(0, 5).all() and ratings.max() >= 4:
        return 4
    raise InputError(
        f"The ratings run from {ratings.min():g} to {ratings.max():g}. Use 0 and 1, or 1 to 5, or "
        "give `ennui recommend` the lowest that means liked with --liked."
    )


def collections(folder: Path) -> list[Path]:
    """The folders within `folder`, each of which holds one data set."""
    if not (found := sorted(path for path in folder.glob("[!.]*") if path.is_dir())):
        raise InputError("The folder music has no folder within it. Give each data set its own.")
    return found


def read_collection(folder: Path) -> Music:
    """Read a data set in one of the `LAYOUTS`. It may still be in its makers' archive."""
    for name, (tracks, answers, credit) in LAYOUTS.items():
        with found_in(folder, tracks) as catalogue, found_in(folder, answers) as ratings:
            if catalogue and ratings:
                files = ratings[-1:] if name == "TROMPA-MER" else ratings  # dated snapshots
                tables = read_catalogue(catalogue[0]), read_ratings(*files)
                return Music(name or folder.name, credit, *tables)
    raise InputError(f"{folder} holds no catalogue.csv and ratings.csv, nor a known data set.")


def _sole_listener(sheet: Sheet, table: pd.DataFrame) -> str:
    """With no column of listeners there is one, unless tracks are rated again and again."""
    if table["track"].duplicated().mean() > 0.2:
        raise InputError(
            f"{sheet.table} seems to be by several people. Call their column `listener`."
        )
    return "you"


def _ids(column: pd.Series) -> pd.Series:
    """A spreadsheet may have made 874 into 874.0."""
    return column.str.replace(r"^(\d+)\.0$", r"\1", regex=True)
