"""What the commands that write a CSV file do to the user's files and values."""

import csv
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from ennui.cli import app
from ennui.data.simulate import simulate

STORED = Path(__file__).with_name("format_1")
COMMANDS = {
    "windows": "windows logs --timezone UTC",
    "replay": "replay study logs --timezone UTC",
    "predict": "predict study rows.csv",
    "simulate": "simulate --logs",
}
every_command = pytest.mark.parametrize("command", COMMANDS)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(STORED, "study/reports/model")
    for name in ("study/params.yaml", "study/input/table.csv", "logs/notes.csv"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("mine\n")
    Path("logs/log.csv").write_text("person,time,event,value\na,1700000000,unlock,\n")
    simulate().table()[:3].to_csv("rows.csv", index=False)


def run(command, out):
    return CliRunner().invoke(app, [*COMMANDS[command].split(), "--out", out])


def cells(name):
    with Path(name).open(newline="") as file:
        return list(csv.DictReader(file))


@every_command
def test_only_an_unchanged_output_is_replaced(command):
    out = Path("study/out.csv")
    for number, text in enumerate(["mine", "my edit"], 1):
        out.write_text(text)
        assert f"out.backup-{number}.csv" in run(command, str(out)).output
    Path("logs/log.csv").write_text("person,time,event,value\nb,1700000000,unlock,\n")
    assert run(command, str(out)).exit_code == 0
    assert [path.read_text() for path in sorted(out.parent.glob("out.*.csv"))] == [
        "mine",
        "my edit",
    ]


@every_command
def test_a_studys_own_folders_are_refused(command):
    Path("link.csv").symlink_to("study/input/table.csv")
    for out in ("study/input/table.csv", "logs/../study/reports/new.csv", "link.csv"):
        assert "among the files of the study" in str(run(command, out).exception)
    assert Path("study/input/table.csv").read_text() == "mine\n"


@pytest.mark.parametrize("command", ["windows", "replay"])
def test_the_logs_folder_takes_a_new_file_and_loses_none(command):
    assert [run(command, "logs/out.csv").exit_code for _ in range(2)] == [0, 0]
    Path("logs/out.csv").write_text("my edit\n")
    before = {path: path.read_bytes() for path in Path("logs").iterdir()}
    for name in ("notes", "log", "out"):
        assert "would be lost" in str(run(command, f"logs/{name}.csv").exception)
    assert {path: path.read_bytes() for path in Path("logs").iterdir()} == before


def test_an_input_is_refused_even_if_ennui_wrote_it():
    run("simulate", "logs/events.csv")
    assert "is an input" in str(run("windows", "logs/events.csv").exception)
    assert "is an input" in str(run("predict", "rows.csv").exception)


def test_windows_keep_every_digit_and_every_id():
    events = ["unlock,", "pressure,1013.2547", "luminosity,1234567", "answer,0.123456789"]
    lines = [f"-Kx3,1700000000,{event}\n" for event in events]
    Path("logs/log.csv").write_text("".join(["person,time,event,value\n", *lines]))
    run("windows", "out.csv")
    (row,) = cells("out.csv")
    found = [row[name] for name in ("person", "pressure", "luminosity", "boredom")]
    assert found == ["-Kx3", "1013.2547", "1234567", "0.123456789"]


def test_predict_keeps_every_cell_but_a_formula():
    own = {
        "person": ["-Kx3", "@home", "007"],
        "pressure": [1013.254789012, 1e-9, 123456789.5],
        "note": ["-", "+2 (very)", "None"],
    }
    simulate().table()[:3].assign(**own).to_csv("rows.csv", index=False)
    assert "apostrophe" not in run("predict", "out.csv").output
    for before, after in zip(cells("rows.csv"), cells("out.csv"), strict=True):
        assert before.items() < after.items()
    formulas = ["=A1", "@SUM(A1)", "-1+cmd|x!A0"]
    simulate().table()[:3].assign(note=formulas).to_csv("rows.csv", index=False)
    assert "apostrophe" in run("predict", "out.csv").output
    assert [row["note"] for row in cells("out.csv")] == [f"'{text}" for text in formulas]
