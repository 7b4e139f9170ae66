"""What a user sees before any long work, from the command line and from Python."""

import json
import sys

import numpy as np
import pandas as pd
import pytest

import ennui
from ennui import cli

COLUMNS = "--person Who --rating stress"


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"who": np.arange(200) // 10, "stress": np.tile([1, 2, 3, 4, 5], 40)})
    table["steps"] = np.where(np.arange(200) < 7, np.nan, rng.random(200))
    return table.assign(tense=table["stress"] + rng.random(200), site="Braga")


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    def call(table, line):
        monkeypatch.chdir(tmp_path)
        table.to_csv("a.csv", index=False)
        monkeypatch.setattr(sys, "argv", ["ennui", *line.split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
        return stop.value.code or capsys.readouterr().out

    return call


def test_the_facts_are_those_of_the_table(command, table):
    facts = json.loads(command(table, f"check a.csv {COLUMNS} --json"))
    wanted = {"rows": 200, "people": 20, "features": 2, "positives": 120, "missing": 7}
    assert {name: facts[name] for name in wanted} == wanted
    assert facts["minutes"]["quick"] < facts["minutes"]["standard"] < facts["minutes"]["thesis"]
    of_frame = ennui.check(table.set_index("who"), person="who", rating="stress")
    assert of_frame == facts | {"read_as": "a DataFrame"}


def test_the_summary_says_what_was_left_out_and_what_may_leak(command, table):
    said = command(table, f"check a.csv {COLUMNS} --missing 5")
    for part in ("with commas", "160 from 20 people", "40 rows: no rating", "constant: site"):
        assert part in said
    assert "tense follows the rating closely" in said
    assert "steps follows" not in said


@pytest.mark.parametrize("verb", ["check", "run --out study"])
@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (lambda t: t, "--person whu --rating stress", "Did you mean 'who'"),
        (lambda t: t.assign(stress=3), COLUMNS, "Every rating is 3"),
        (lambda t: t, f"{COLUMNS} --threshold 6", "0 ratings"),
        (lambda t: t.head(30), COLUMNS, "3 people are too few to fill 5 folds"),
        (lambda t: t.head(0), COLUMNS, "no rows"),
        (lambda t: t.assign(at="01/02/2021"), f"{COLUMNS} --time at", "ambiguous"),
        (lambda t: t, f"{COLUMNS} --sheet one", "not a workbook"),
    ],
)
def test_bad_input_gets_one_line_and_nothing_is_written(
    command, table, verb, spoil, options, message
):
    [line] = command(spoil(table), f"{verb} a.csv {options}").splitlines()
    assert line.startswith("Error: ")
    assert message in line
