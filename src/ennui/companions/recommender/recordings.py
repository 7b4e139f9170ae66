"""Read heartbeats, skin conductance and muscle activity. NeuroKit2 cleans the raw signals."""

import importlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ennui.core.errors import InputError
from ennui.data.cells import Mark, to_numbers, trim
from ennui.data.formats.files import check_size, damaged, encoding_of, kind, read_text, unpacked
from ennui.data.missing import blank_if_missing
from ennui.data.sheet import Sheet

CHANNELS = {"ecg": ["ecg", "ekg"], "eda": ["hand gsr", "gsr", "eda"], "emg": ["emg"]}
# A lead's own name, best for finding beats first: II, then the other limb, chest and Holter leads.
LEADS = [r"(ml|d)?ii|(ml|d)2", r"(ml|d)?(i|iii)|(ml|d)\d|av[rlf]"]
LEADS += [r"(m?v|mcl)(\dr?)?|c[cms]\d+|v[xyz]|es|as|ai"]
RR = re.compile(r"^(r-?r|ibi)(?![a-z])", re.IGNORECASE)  # a header, such as "RR-interval [ms]"
LOWEST_ECG_RATE, RAW_EMG_RATE = 100, 200  # Hz; a slower EMG is already an envelope
NUMBER, HEAD_BYTES = r"\d+([.,]\d+)?", 100_000
SHORTEST = 60  # seconds
Signals = dict[str, tuple[np.ndarray, float]]  # samples and their rate, by channel


@dataclass(frozen=True)
class Recording:
    """Each series is indexed by seconds from the start."""

    intervals: pd.Series  # from the beat before, in ms
    levels: dict[str, pd.Series] = field(default_factory=dict)  # conductance, tension


def read_recording(path: str | Path) -> Recording:
    """A WFDB record, a list of RR intervals, or a table with `rr`, or with `time` and `ecg`."""
    path = Path(path)
    if kind(path) in (".hea", ".dat", "") and path.with_suffix(".hea").exists():
        return from_signals(_wfdb(path.with_suffix(".hea")), path.name)
    if kind(path) in (".txt", ".rr", ".csv") and len(listed := _interval_list(path)):
        return from_intervals(listed)
    sheet = Sheet.read(path, "rr", "time", *CHANNELS)
    if beats := [name for name in sheet.cells if RR.search(name)]:
        return _by_beat(sheet, beats[0])
    if (ecg := _ecg(list(sheet.cells))) is None:
        raise InputError(f"{path.name} needs a column `rr`, or `time` and either `ecg` or a lead.")
    return from_signals(_table(sheet, sheet.cells.columns[ecg]), path.name)


def from_intervals(intervals: np.ndarray) -> Recording:
    """A recording from RR intervals, in milliseconds or, if their median is under 10, seconds."""
    if len(intervals) < 2 or (intervals < 0).any():
        raise InputError("A recording needs RR intervals, and none of them can be negative.")
    milliseconds = intervals * (1000 if np.median(intervals) < 10 else 1)
    return Recording(pd.Series(milliseconds, milliseconds.cumsum() / 1000))


def from_signals(signals: Signals, name: str = "The recording") -> Recording:
    if "ecg" not in signals or signals["ecg"][1] < LOWEST_ECG_RATE:
        raise InputError(
            f"{name} needs a channel called ECG, or a lead such as II, MLII or V5, at "
            f"{LOWEST_ECG_RATE} Hz or more."
        )
    signals = {channel: s for channel, s in signals.items() if np.isfinite(s[0]).any()}
    nk, (ecg, rate) = _import_optional("neurokit2"), signals.get("ecg", (np.zeros(0), 1))
    if len(ecg) < SHORTEST * rate:
        raise InputError(f"{name} has under {SHORTEST} s of ECG. Check that times are in seconds.")
    beats = nk.ecg_findpeaks(nk.ecg_clean(_interpolated(ecg), rate), rate)["ECG_R_Peaks"] / rate
    levels = {}
    if "eda" in signals:
        eda, rate = signals["eda"]
        levels["conductance"] = _by_time(
            nk.eda_clean(_interpolated(eda), rate) if rate > 6 else eda, eda, rate
        )
    if "emg" in signals:
        emg, rate = signals["emg"]
        envelope = nk.emg_clean(_interpolated(emg), rate) if rate > RAW_EMG_RATE else emg
        levels["tension"] = _by_time(np.abs(envelope), emg, rate)
    return Recording(pd.Series(1000 * np.diff(beats), beats[1:]), levels)


def _interpolated(samples: np.ndarray) -> np.ndarray:
    return pd.Series(samples).interpolate(limit_direction="both").to_numpy()


def _by_time(cleaned: np.ndarray, raw: np.ndarray, rate: float) -> pd.Series:
    return pd.Series(cleaned, np.arange(len(raw)) / rate)[np.isfinite(raw)]


def _import_optional(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise InputError(
            f"Raw signals need {name}. Install ennui with its `recommender` extra."
        ) from None


def _wfdb(header: Path) -> Signals:
    wfdb = _import_optional("wfdb")
    try:
        record = wfdb.read_record(header.resolve(), layout="expanded")
    except (OSError, ValueError) as error:
        raise damaged(header, error) from None
    names = [(signal.name or "").lower() for signal in record.metadata.signals]
    rates = [record.metadata.fs * count for count in record.signals.samples_per_frame]
    found = {channel: _named(names, words) for channel, words in CHANNELS.items()}
    return {
        channel: (np.asarray(record.signals.values[place]), rates[place])
        for channel, place in (found | {"ecg": _ecg(names)}).items()
        if place is not None
    }


def _named(names: list[str], words: list[str]) -> int | None:
    return next((n for word in words for n, name in enumerate(names) if word in name.lower()), None)


def _ecg(names: list[str]) -> int | None:
    """The place of the channel that is called ECG, or else of the best lead."""
    bare = [re.sub(r"[\[(].*|lead|mod(ified)?|[\W_]", "", name.lower()) for name in names]
    leads = (n for lead in LEADS for n, name in enumerate(bare) if re.fullmatch(lead, name))
    named = _named(names, CHANNELS["ecg"])
    return next(leads, None) if named is None else named


def _interval_list(path: Path) -> np.ndarray:
    """The numbers of a file with one in each line, after any title. A table gives none."""
    check_size(path)
    with unpacked(path) as file:
        head = file.read(HEAD_BYTES)
    top = pd.Series(head.decode(encoding_of(head), "replace").splitlines(), dtype="str")
    if not trim(top).str.fullmatch(NUMBER).any():
        return np.zeros(0)  # without reading a long table of signals twice
    lines = read_text(path)[0].splitlines()
    column = blank_if_missing(pd.Series(lines, range(1, len(lines) + 1), "str", "RR")).dropna()
    is_number = column.str.fullmatch(NUMBER)
    if not is_number.mean() > 0.5 or column[~is_number.cummax()].str.count("[,;]").any():
        return np.zeros(0)
    return to_numbers(column[is_number.cummax()], Mark(".", shown=False)).to_numpy()


def _by_beat(sheet: Sheet, column: str) -> Recording:
    beats = sheet.numbers(column, gaps=True).dropna()
    intervals = from_intervals(beats.to_numpy()).intervals
    levels = {
        level: sheet.numbers(*names, gaps=True)[beats.index].abs().set_axis(intervals.index)
        for level, names in (("conductance", CHANNELS["eda"]), ("tension", CHANNELS["emg"]))
        if sheet.has(*names)
    }
    return Recording(intervals, levels)


def _table(sheet: Sheet, ecg: str) -> Signals:
    time = sheet.numbers("time", "seconds")
    step = time.diff()
    uneven = (step - step.median()).abs() > 0.75 * step.median()
    sheet.refuse(time, uneven | (step <= 0), "breaks the even pace. Give seconds, with no gaps.")
    rate = (len(time) - 1) / (time.iloc[-1] - time.iloc[0]) if len(time) > 1 else 0
    columns = CHANNELS | {"ecg": [*CHANNELS["ecg"], ecg]}
    return {
        channel: (sheet.numbers(*names, gaps=True).to_numpy(), round(rate, 3))
        for channel, names in columns.items()
        if sheet.has(*names)
    }
