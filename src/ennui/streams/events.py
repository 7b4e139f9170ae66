"""The events that a phone can log, and what each means for a window."""

from dataclasses import dataclass, field

import pandas as pd

from ennui.data.boredomapp import FLAGS, SENSORS

MINUTE = 60_000  # times are milliseconds since 1970, in UTC
DAY = 24 * 60 * MINUTE
EVER = 1_000_000 * DAY

STATES = [*FLAGS, "bluetooth", "ringer_mode"]
# A reading holds until the next. Each is its own source, and gives the feature named here.
READINGS = {name: name for name in [*SENSORS, *STATES]} | {"battery": "second_battery_level"}
# Each of these shows that its source is being logged, and adds 1 to its feature, if it has one.
COUNTED = {
    "screen_on": ("screen", "screen_activations"),
    "screen_off": ("screen", None),
    "chat_notification": ("notifications", "chatting_notifications"),
    "social_notification": ("notifications", "social_notifications"),
    "other_notification": ("notifications", "other_notifications"),
    "notification_removed": ("removals", "notifications_removed"),
    "call_in": ("calls", "incoming_calls"),
    "call_missed": ("calls", "incoming_calls"),
    "call_out": ("calls", "outgoing_calls"),
    "call_ended": ("calls", None),
    "sms_in": ("messages", "sms_received"),
    "sms_out": ("messages", None),
    "home_button": ("buttons", "home_button_presses"),
    "recent_button": ("buttons", "recent_button_presses"),
}
COUNT_SOURCES = list(dict.fromkeys(source for source, _ in COUNTED.values()))

# After so long without an event, a source is taken to have stopped, and its features are missing.
SILENCE = {
    **dict.fromkeys(SENSORS, 30 * MINUTE),
    **dict.fromkeys(STATES, EVER),
    "battery": DAY,
    **dict.fromkeys(COUNT_SOURCES, 7 * DAY),
    **dict.fromkeys(["calls", "messages"], 30 * DAY),
}

# Events of one millisecond take this order, so that a window has all that come with its unlock.
KIND = {name: number for number, name in enumerate([*READINGS, "unlock", *COUNTED, "lock"])}

UNUSED_CODE, UPLOADED_TWICE = "a code that no feature uses", "a second upload"  # why a row is left


@dataclass(frozen=True)
class Log:
    """Events in order and without repeats, and an account of how they were read."""

    events: pd.DataFrame  # time, kind, device (a row of `devices`) and value
    devices: pd.DataFrame  # person and device, as text
    answers: pd.DataFrame  # person, time, question, answer, and whether that is free text
    rows: dict[str, int] = field(default_factory=dict)  # of each table that was used
    left_out: dict[str, int] = field(default_factory=dict)  # by reason
    unused: list[str] = field(default_factory=list)  # files and tables
