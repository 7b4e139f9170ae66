"""Read ExtraSensory (Vaizman, Ellis and Lanckriet 2017) as five-minute windows of one mood."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from ennui.core.errors import InputError, suggest
from ennui.data.formats.archives import found_in
from ennui.data.reading import make_table
from ennui.data.table import Reading, Removal

WINDOW_SECONDS = 300


def read_extrasensory(folder: str | Path, mood: str = "BORED") -> Reading:
    """One row per person and window. The rating is the share of labelled minutes with the mood."""
    windows, unlabelled, unmeasured = {}, 0, 0
    for person, minutes, moods in people(Path(folder)):
        labels = pd.Series() if moods is None else _labels(moods, mood)
        labelled = minutes[minutes.index.isin(labels.index)]
        unlabelled += len(minutes) - len(labelled)
        unmeasured += int((~labels.index.isin(minutes.index)).sum())
        if not labelled.empty:
            windows[person] = _windows(labelled, labels)
    if not windows:
        raise InputError(
            f"No minute in {folder} has both features and a label for {mood}. "
            "Put the feature and mood files of the same people there."
        )
    rows = pd.concat(windows)
    self_reports = [name for name in rows if name.startswith("label:") or name == "label_source"]
    keys = rows.index.to_frame(name=["person", "start"])
    table = make_table(
        keys["person"],
        pd.to_datetime(keys["start"], unit="s"),
        rows["rating"],
        rows.drop(columns=["rating", *self_reports]),
    )
    removals = [
        Removal("entry", "a minute with no mood label", unlabelled),
        Removal("entry", "a labelled minute with no features", unmeasured),
        *(Removal("column", "a self-report, not a sensor", 1, name) for name in self_reports),
    ]
    counted = tuple(removal for removal in removals if removal.count)
    return Reading(table, counted, read_as="ExtraSensory, in windows of five minutes")


def people(folder: Path) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame | None]]:
    """Each person's id, features and moods, both by Unix time. Some people reported no moods."""
    with found_in(folder, "*.csv.gz", "*.csv") as paths:
        features, moods = (_by_person(paths, kind, folder) for kind in ("features_labels", "moods"))
        for person, path in features.items():
            yield person, _read(path), _read(moods[person]) if person in moods else None


def _by_person(paths: list[Path], kind: str, folder: Path) -> dict[str, Path]:
    """A person's file may be there twice, perhaps once unpacked, if both hold the same."""
    files: dict[str, Path] = {}
    for path in (path for path in paths if f".{kind}.csv" in path.name):
        first = files.setdefault(path.name.partition(".")[0], path)
        if first != path and not _read(first).equals(_read(path)):
            raise InputError(
                f"{folder} holds two different files called {path.name.removesuffix('.gz')}. "
                "Keep one."
            )
    if not files:
        raise InputError(
            f"{folder} holds no file named <UUID>.{kind}.csv.gz. Put both of ExtraSensory's "
            "archives, of features and of moods, there."
        )
    return files


def _read(path: Path) -> pd.DataFrame:
    try:
        return pd.read_csv(path, index_col="timestamp", dtype=float).copy()
    except (OSError, EOFError, ValueError) as error:
        raise InputError(f"{path.name} is damaged ({error}). Download it again.") from None


def _labels(moods: pd.DataFrame, mood: str) -> pd.Series:
    if mood.upper() not in moods:
        raise InputError(f"ExtraSensory has no mood {mood!r}. {suggest(mood.upper(), moods)}")
    return moods[mood.upper()].dropna()


def _windows(minutes: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    rated = minutes.join(labels.rename("rating"))
    return rated.groupby(rated.index // WINDOW_SECONDS * WINDOW_SECONDS).mean()
