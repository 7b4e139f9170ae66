"""What the tables of AWARE, and niimpy's copies of them, say in our own events."""

import json
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from ennui.phone.apps import Apps
from ennui.phone.events import KIND
from ennui.phone.tables import Rows

# From a table's rows to columns `kind` and `value`, indexed by row. An unknown kind is NaN.
Reader = Callable[[Rows], pd.DataFrame]

SCREEN = {"0": "screen_off", "1": "screen_on", "2": "lock", "3": "unlock"}
CALLS = {"1": "call_in", "2": "call_out", "3": "call_missed", "4": "call_ended"}
CALLS |= {"incoming": "call_in", "outgoing": "call_out", "missed": "call_missed"}
MESSAGES = {"1": "sms_in", "2": "sms_out", "incoming": "sms_in", "outgoing": "sms_out"}
NETWORKS = {"-1": "flight_mode", "1": "wifi", "2": "bluetooth", "4": "mobile_data"}
CHARGING, ANSWERED = 2, 2  # a battery_status, and an esm_status
AXES = [f"double_values_{axis}" for axis in range(3)]


def reader(rows: Rows, apps: Apps) -> Reader | None:
    """A table is known by its columns or, where tables share those, by its name."""
    by_column: dict[str, Reader] = {
        "screen_status": partial(_coded, "screen_status", SCREEN),
        "call_type": partial(_coded, "call_type", CALLS),
        "message_type": partial(_coded, "message_type", MESSAGES),
        "network_state": _network,
        "battery_level": _battery,
        "double_light_lux": partial(_sensor, "luminosity", ["double_light_lux"]),
        "double_proximity": partial(_sensor, "proximity", ["double_proximity"]),
    }
    by_name: dict[tuple[str, str], Reader | None] = {
        ("package_name", "notification"): lambda rows: apps.events(rows.words("package_name")),
        (AXES[0], "linear"): None,
        (AXES[2], "accelerometer"): partial(_sensor, "accelerometer", AXES),
        (AXES[2], "gyroscope"): partial(_sensor, "gyroscope", AXES),
        (AXES[2], "magnetometer"): partial(_sensor, "magnetic", AXES),
        (AXES[2], "gravity"): partial(_sensor, "gravity", AXES[2:]),
        (AXES[0], "barometer"): partial(_sensor, "pressure", AXES[:1]),
    }
    name = rows.table.lower().replace(": ", "/").rpartition("/")[2]
    fitting: list[Reader | None] = [read for column, read in by_column.items() if column in rows]
    fitting += [read for (column, word), read in by_name.items() if column in rows and word in name]
    return next(iter(fitting), None)


def _coded(column: str, names: dict[str, str], rows: Rows) -> pd.DataFrame:
    kinds = rows.coded(column, {code: KIND[name] for code, name in names.items()})
    return pd.DataFrame({"kind": kinds, "value": 0.0})


def _network(rows: Rows) -> pd.DataFrame:
    """AWARE does not log pairing, so Bluetooth is the thesis's 1, off, or 3, on and not paired."""
    events, on = _coded("network_type", NETWORKS, rows), rows.numbers("network_state")
    return events.assign(value=on.mask(events["kind"] == KIND["bluetooth"], 1 + 2 * on))


def _battery(rows: Rows) -> pd.DataFrame:
    scale, adaptor, status = (rows.numbers(f"battery_{n}") for n in ("scale", "adaptor", "status"))
    level = rows.numbers("battery_level") * (100 / scale.where(scale > 0, 100))
    plugged = ((adaptor > 0) | (status == CHARGING))[adaptor.notna() | status.notna()]
    found = {"battery": level, "charging": plugged.astype(float)}
    return pd.concat(pd.DataFrame({"kind": KIND[n], "value": v}) for n, v in found.items())


def _sensor(name: str, columns: list[str], rows: Rows) -> pd.DataFrame:
    """One axis as it is, or the length of three."""
    axes = [rows.numbers(column) for column in columns]
    value = np.sqrt(sum(axis**2 for axis in axes)) if len(axes) > 1 else axes[0]
    return pd.DataFrame({"kind": KIND[name], "value": value})


def unify_calls(events: pd.DataFrame) -> None:
    """An iPhone logs a call's steps: 1 ringing, 2 connected, 3 dialling and, only there, 4."""
    kind = events["kind"].to_numpy().copy()
    iphone = events["device"].isin(events["device"][kind == KIND["call_ended"]]).to_numpy()
    kind[iphone & (kind == KIND["call_out"])] = KIND["call_ended"]
    kind[iphone & (kind == KIND["call_missed"])] = KIND["call_out"]
    events["kind"] = kind


def answers(rows: Rows, zone: str, asked: pd.Series) -> pd.DataFrame:
    """The questionnaires that were answered: their time, question and answer."""
    answered = rows.times(zone, "double_esm_user_answer_timestamp")
    fields = ["esm_title", "esm_instructions"]
    question = rows.words("esm_json").map(lambda text: _question(text, fields))
    if "esm_json" not in rows:
        question = rows.words(fields[0]).str.cat(rows.words(fields[1]), " ")
    found = {
        "time": answered.where(answered > 0, asked),
        "question": question.astype("str").str.strip(),
        "answer": rows.words("esm_user_answer").astype("str"),
    }
    return pd.DataFrame(found)[rows.numbers("esm_status").fillna(ANSWERED) == ANSWERED]


def _question(text: str, fields: list[str]) -> str:
    found: dict[str, object] = {}
    try:
        json.loads(text, object_hook=found.update)  # at whatever depth they are
    except ValueError:
        return text
    return " ".join(str(found.get(field, "")) for field in fields)
