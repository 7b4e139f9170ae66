"""From events to windows and their answers."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ennui
from ennui.cli.output import write
from ennui.data.boredomapp import NULL, RANGES
from ennui.data.simulate import simulate
from ennui.streams.apps import Apps
from ennui.streams.events import COUNT_SOURCES, MINUTE
from ennui.streams.logs import LogReader
from ennui.streams.simulate import simulated_logs
from ennui.streams.tables import LogRows
from ennui.streams.windows import Windows

nan = np.nan
# Lisbon's clocks went forward at 01:00 UTC on 29 March 2020, and back at 01:00 UTC on 25 October.
HAND_WORKED = """\
person,device,time,event,value
a,phone,2020-03-29T01:04:00Z,answer,80
a,phone,2020-03-29T00:40:00Z,battery,50
a,phone,2020-03-29T00:57:59Z,screen_on,
a,phone,2020-03-29T00:57:59Z,call_out,
a,phone,2020-03-29T00:58:00Z,unlock,
a,phone,2020-03-29T00:58:00Z,notification,com.whatsapp
a,phone,2020-03-29T00:58:00Z,notification,com.whatsapp
a,phone,2020-03-29T00:58:00Z,notification,com.discord
a,tablet,2020-03-29T00:58:00Z,notification,com.whatsapp
a,phone,2020-03-29T00:59:00Z,lock,
a,tablet,2020-03-29T00:59:30Z,unlock,
a,phone,2020-03-29T02:01:00+01:00,screen_on,
a,phone,2020-03-29T01:02:00Z,call_missed,
a,phone,2020-03-29T01:02:00Z,battery,48
a,phone,2020-03-29T01:02:59.999Z,luminosity,7
a,phone,2020-03-29T01:03:00Z,luminosity,900
a,phone,2020-03-29T01:03:00Z,notification,com.instagram.android
a,phone,2020-03-29T01:05:00Z,answer,10
a,phone,2020-03-29T01:32:59Z,unlock,
a,tablet,2020-03-29T01:33:00Z,unlock,
a,phone,2020-03-29T01:34:00Z,screen_on,
b,old,2020-10-25T01:30:00Z,unlock,
b,old,2020-10-25T00:30:00Z,unlock,
b,old,2020-10-25T00:30:00Z,unlock,
b,old,2020-10-24T23:00:00Z,wifi,1
b,old,2020-10-25T00:10:00Z,luminosity,3
b,old,2020-10-25T00:31:00Z,battery,127
b,old,2020-10-25T01:06:00Z,answer,5
b,old,2020-10-25T01:31:00Z,sms_out,
b,old,2020-10-25T01:32:00Z,answer,-2
b,old,2020-10-25T01:33:00Z,wifi,0
"""
EXPECTED = {
    "person": ["a", "a", "b", "b"],
    "time": [
        *["2020-03-29T00:58:00.000+00:00", "2020-03-29T02:33:00.000+01:00"],
        *["2020-10-25T01:30:00.000+01:00", "2020-10-25T01:30:00.000+00:00"],
    ],
    "boredom": [80, nan, nan, -2],
    "first_hour": [0, 2, 1, 1],
    "first_day_of_week": [1, 1, 1, 1],
    "weekend": [1, 1, 1, 1],
    "screen_activations": [1, nan, nan, nan],
    "chatting_notifications": [2, 0, nan, nan],
    "social_notifications": [0, 0, nan, nan],
    "current_notifications": [2, 0, nan, nan],
    "incoming_calls": [1, nan, nan, nan],
    "outgoing_calls": [0, nan, nan, nan],
    "sms_received": [nan, nan, nan, 0],
    "first_battery_level": [50, nan, nan, nan],
    "battery_spent": [2, nan, nan, nan],
    "luminosity": [7, nan, 3, nan],
    "missing_sensors": [6, 7, 6, 7],
    "wifi": [nan, nan, 1, 0],
    "home_button_presses": [nan] * 4,
}


def test_a_hand_worked_log_gives_its_windows(tmp_path):
    (tmp_path / "log.csv").write_text(HAND_WORKED)
    write(tmp_path / "out.csv", ennui.windows(tmp_path / "log.csv", timezone="Europe/Lisbon"))
    found = pd.read_csv(tmp_path / "out.csv")[list(EXPECTED)]
    pd.testing.assert_frame_equal(found, pd.DataFrame(EXPECTED), check_dtype=False)


def test_a_source_is_zero_before_its_first_event_only_if_it_is_said_to_be_logged(tmp_path):
    (tmp_path / "log.csv").write_text(HAND_WORKED)
    found = ennui.windows(tmp_path / "log.csv", timezone="UTC", logged=["messages"])
    assert found["sms_received"].tolist() == [0] * 4
    with pytest.raises(ennui.InputError, match="Did you mean 'calls'"):
        ennui.windows(tmp_path / "log.csv", timezone="UTC", logged=["call"])


def as_log(events):
    reader = LogReader("UTC", Apps())
    reader.add(LogRows("events", events))
    return reader.log()


def test_a_source_that_falls_silent_becomes_missing():
    days = np.array([0, 6, 8]) * 86_400 + 1_600_000_001
    events = {"time": [days[0], *days], "event": ["notification", *["unlock"] * 3]}
    log = as_log(pd.DataFrame(events))
    found = Windows(log.devices, "UTC").feed(log.events)
    np.testing.assert_equal(found["other_notifications"].to_numpy(), [1, 0, nan])


START = 1_600_000_020_000
EVENTS = st.lists(
    st.tuples(
        st.sampled_from([("a", "1"), ("a", "2"), ("b", "3")]),
        st.sampled_from([0, 1, 4, 5, 6, 34, 35, 36, 39, 40, 70, 71, 75]),
        st.sampled_from(["unlock", "unlock", "screen_on", "call_out", "luminosity"]),
        st.integers(0, 2),
    ),
    min_size=5,
    max_size=60,
)


def random_log(events):
    rows = [(*ids, START + minute * MINUTE, event, value) for ids, minute, event, value in events]
    return as_log(pd.DataFrame(rows, columns=["person", "device", "time", "event", "value"]))


@given(EVENTS)
def test_windows_follow_the_rules_as_a_plain_loop_states_them(events):
    expected, free = [], {"a": 0, "b": 0}
    for minute, ids in sorted((m, ids) for ids, m, event, _ in events if event == "unlock"):
        if minute >= free[ids[0]]:
            free[ids[0]] = minute + 35
            own = {(m, e, v) for i, m, e, v in events if i == ids and m < minute + 5}
            calls = {m for m, e, _ in own if e == "call_out"}
            light = sorted((m, v) for m, e, v in own if e == "luminosity" and m >= minute - 25)
            count = sum(m >= minute for m in calls) if calls else nan
            expected.append([minute, count, light[-1][1] if light else nan])
    log = random_log(events)
    found = Windows(log.devices, "UTC").feed(log.events)
    found["minute"] = (found["time"].astype("int64") - START) // MINUTE
    found = found[["minute", "outgoing_calls", "luminosity"]].to_numpy(float)
    np.testing.assert_equal(found, np.reshape(expected, (-1, 3)))


@given(EVENTS, st.sets(st.integers(0, 60), max_size=6))
def test_a_log_fed_in_pieces_gives_each_window_of_the_batch_as_soon_as_it_ends(events, cuts):
    log = random_log(events)
    batch, live = Windows(log.devices, "UTC").feed(log.events), Windows(log.devices, "UTC")
    ends, so_far = batch["time"].astype("int64") + 5 * MINUTE, []
    for first, last in pairwise(sorted({0, *(cut for cut in cuts if cut < len(log.events))})):
        now = log.events["time"][last]
        so_far.append(live.feed(log.events[first:last], now))
        pd.testing.assert_frame_equal(pd.concat(so_far, ignore_index=True), batch[ends <= now])
    so_far.append(live.feed(log.events[last if so_far else 0 :]))
    pd.testing.assert_frame_equal(pd.concat(so_far, ignore_index=True), batch)


def test_simulated_logs_give_back_the_cohorts_table(tmp_path):
    cohort = simulate(3)
    write(tmp_path / "log.csv", simulated_logs(cohort.records, 3))
    found = ennui.windows(tmp_path / "log.csv", timezone="Europe/Lisbon", logged=COUNT_SOURCES)
    expected = cohort.records.replace(NULL, nan).rename(columns={"answer": "boredom"})
    names = ["boredom", "first_hour", "first_day_of_week", *RANGES]
    pd.testing.assert_frame_equal(found[names], expected[names], check_dtype=False)
