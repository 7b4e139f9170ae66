"""The first stage: describe every clip and every track, and name what could not be used."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import joblib
import numpy as np
import pandas as pd

from ennui.companions.shared.run import CompanionRun
from ennui.companions.topology import acoustic, audio, ravdess, video
from ennui.companions.topology.diagrams import lengths, persistent_entropy
from ennui.companions.topology.settings import Settings
from ennui.companions.topology.simulate import simulate
from ennui.core.errors import InputError
from ennui.core.workers import run_all
from ennui.data.formats.archives import found_in
from ennui.data.table import FEWEST_PEOPLE

SOUNDS = ["*.wav", "*.flac"]
CANDIDATES = [*SOUNDS, "*.csv"]


class FileFeatures(NamedTuple):
    columns: dict[str, Any]  # empty for a file that is left out
    note: str = ""


def compute(run: CompanionRun) -> None:
    settings = run.settings(Settings)
    with TemporaryDirectory() as scratch:
        if run.simulated:
            simulate(Path(scratch), settings.seed)
        with found_in(
            Path(scratch) if run.simulated else run.data("ravdess"), *CANDIDATES
        ) as paths:
            # The fullest file of a trial goes first, and is the one that is kept.
            paths.sort(key=lambda path: (path.stem, -path.stat().st_size))
            tasks = [(path.name, path.read_bytes(), settings) for path in paths]
    found = run_all(run, "Clips and tracks", _describe, tasks)
    rows, notes = _usable([name for name, _, _ in tasks], found)

    clips, tracks = (pd.DataFrame(rows[kind]) for kind in ("clip", "track"))
    if clips.empty:
        raise InputError(
            "There is no usable clip with a name like 03-01-05-01-02-01-12.wav. Put RAVDESS's "
            "speech clips, or their archive, in the folder ravdess."
        )
    run.save("features/clips", clips)
    run.save("features/tracks", tracks if len(tracks) else pd.DataFrame({"trial": [""]})[:0])
    # A file's name holds its actor's number, and a signature is one face.
    noted = pd.DataFrame(notes, columns=["file", "used", "note"])
    run.save("features/notes", noted)
    if rows["unlabelled"]:
        run.save("features/signatures", _signatures(rows["unlabelled"]))
    run.save_aggregate("features/embeddings", _embeddings(clips))
    read = {row.get("trial") for row, _ in found if "mfcc" in row}
    about = {"clips_read": len(read), "clips": len(clips), "tracks": len(tracks)}
    about |= {"people": clips["person"].nunique(), "unlabelled_tracks": len(rows["unlabelled"])}
    with_gaps = int(noted["used"].sum())
    about |= {"files_left_out": len(noted) - with_gaps, "tracks_with_gaps": with_gaps}
    run.save_json("features/about", about | {"credit": "" if run.simulated else ravdess.CREDIT})


def _usable(
    names: list[str], found: list[FileFeatures]
) -> tuple[dict[str, list[dict[str, Any]]], list[tuple[str, bool, str]]]:
    """Sort the files by kind, and drop duplicates, which would leak into the test folds."""
    rows: dict[str, list[dict[str, Any]]] = {"clip": [], "track": [], "unlabelled": []}
    notes, first = [], dict[tuple[str, str], str]()
    for name, (columns, note) in zip(names, found, strict=True):
        if columns:
            kind = "clip" if "mfcc" in columns else "track" if "trial" in columns else "unlabelled"
            keys = [(kind, columns["content"]), (kind, columns.get("trial", name))]
            if twin := next((first[key] for key in keys if key in first), None):
                columns, note = {}, f"{name} repeats {twin}."
            else:
                first |= dict.fromkeys(keys, name)
                rows[kind].append(columns | {"file": name})
        if note:
            notes.append((name, bool(columns), note))
    return rows, notes


def _describe(name: str, content: bytes, settings: Settings) -> FileFeatures:
    """A task gets the bytes and not the path, so that a changed file is never resumed."""
    with TemporaryDirectory() as scratch:
        (path := Path(scratch, name)).write_bytes(content)
        trial = ravdess.trial_of(path)
        describe: Callable[..., FileFeatures] = _track if path.suffix.lower() == ".csv" else _clip
        if describe is _clip and not trial:
            return FileFeatures({}, f"{name} is not named as a speech clip.")
        try:
            columns, note = describe(path, settings)
        except InputError as error:
            return FileFeatures({}, str(error).replace(str(path), name))
    return FileFeatures(columns | (trial._asdict() if trial else {}), note)


def _clip(path: Path, settings: Settings) -> FileFeatures:
    options = dict(settings.audio)
    signal = ravdess.read_clip(path, options.pop("silence_db"))
    delay, dimension, diagrams = audio.shape(signal, **options)
    sizes = [f(lengths(d), initial=0) for d in diagrams for f in (np.max, np.sum)]
    entropies = [persistent_entropy(diagram) for diagram in diagrams]
    columns = {
        "content": joblib.hash(signal),
        "delay": delay,
        "dimension": dimension,
        "entropy": [persistent_entropy(np.vstack(diagrams))],
        "entropies": entropies,
        "topology": [delay, dimension, *entropies, *np.log(np.add(sizes, 1e-5))],
        "loops": diagrams[1].ravel(),
        "speed_perturbed": acoustic.speed_perturbed(signal),
    }
    return FileFeatures(columns | acoustic.describe(signal))


def _track(path: Path, settings: Settings) -> FileFeatures:
    points, lost = ravdess.read_track(path)
    if len(points) < settings.video.frames:
        raise InputError(f"{path.name} has only {len(points)} tracked frames.")
    diagrams = video.diagrams(points, settings.video.frames)
    columns = {
        "content": joblib.hash(points),
        "video": [persistent_entropy(diagram) for diagram in diagrams],
        "bars": [len(diagram) for diagram in diagrams],
    }
    note = f"{path.name} has {len(lost)} untracked frames: {', '.join(map(str, lost))}."
    return FileFeatures(columns, note if lost else "")


def _embeddings(clips: pd.DataFrame) -> pd.DataFrame:
    """How many clips have each delay and each dimension, where enough actors have it."""
    chosen = clips.melt("person", ["delay", "dimension"], var_name="parameter")
    actors = chosen.groupby(["parameter", "value"])["person"]
    return actors.size()[actors.nunique() >= FEWEST_PEOPLE].reset_index(name="count")


def _signatures(tracks: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(tracks).assign(angle=[list(video.ANGLES)] * len(tracks))
    table = table.explode(["angle", "bars", "video"]).astype({"video": float})
    return table[["file", "angle", "bars", "video"]].rename(columns={"video": "entropy"})
