"""A new table is read as the training table was, and every real row gets a probability."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ennui
from ennui.core.params import Data
from ennui.data.simulate import simulate
from ennui.data.sources import read
from ennui.data.table import features
from ennui.deploy import inputs, model, scoring

STORED = Path(__file__).with_name("format_1")
ROWS = 90


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "Sleep": rng.choice(["average", "Good", "none", ""], ROWS),
            "id": np.arange(ROWS) // 10,
            "stress": np.arange(ROWS) % 5 + 1,
            "sent_at": 1_700_000_000 + rng.integers(10**6, size=ROWS),
            "time": [f"{hour}:30" for hour in rng.integers(24, size=ROWS)],
            "on": rng.choice(["yes", "no"], ROWS),
            "dog": rng.choice(["A dog", ""], ROWS),
            "doing": rng.choice(["1", "2", "3", "1,3", "3,2"], ROWS),
            "cups": rng.choice(["0", "1", "2", "99", "lost"], ROWS),
        }
    )


class Recorder(model.ExportedModel):
    """Keeps the features that a network would be given."""

    def __init__(self, description):
        self.description = description

    def probability(self, features):
        self.given = features.reset_index(drop=True)
        return np.full(len(features), 0.5)


@pytest.fixture
def trained(table, tmp_path):
    table.to_csv(tmp_path / "a.csv", index=False)
    options = {"timezone": "Asia/Seoul", "missing": ["cups=99", "lost", "id=77"]}
    data = Data(reader="table", path="", person="id", rating="stress", **options)
    reading = read(tmp_path / "a.csv", data)
    x, sources = features(reading.table), {n: s.model_dump() for n, s in reading.sources.items()}
    about = {"boredomapp": False, "encoded": dict(reading.encoded), "sources": sources}
    own = {"inputs": inputs.describe(list(x), list(range(x.shape[1])), about)}
    own["options"] = data.shareable()
    return Recorder(model.load(STORED).description.model_copy(update=own)), x


@pytest.mark.parametrize("rows", [slice(None), slice(7, 8), slice(20, 23)])
def test_a_new_table_is_encoded_as_the_training_table_was(table, trained, tmp_path, rows):
    recorder, x = trained
    table[rows].drop(columns=["id", "stress"]).to_csv(tmp_path / "b.csv", index=False)
    scoring.score(recorder, tmp_path / "b.csv")
    pd.testing.assert_frame_equal(recorder.given, x[rows].reset_index(drop=True))
    assert x.shape[1] == 12
    assert "77" not in recorder.description.options.model_dump_json()


def test_junk_gets_no_probability_and_is_counted(table, trained, tmp_path):
    text = table.to_csv(index=False)
    junk = [text.partition("\n")[0], "Average,,3,,,,,,1.2", ",,,,Exported by the lab,,,,"]
    (tmp_path / "b.csv").write_text(text + "\n".join(junk) + "\n")
    scored = scoring.score(trained[0], tmp_path / "b.csv")
    assert scored.table()["probability"].notna().tolist() == [True] * ROWS + [False] * 3
    assert [note.partition(":")[0] for note in scored.notes] == ["Not scored, 1"] * 3


def test_categories_that_training_never_met_are_told(table, trained):
    [note] = scoring.score(trained[0], table.assign(Sleep="gut")).notes
    assert note.startswith("No value of 'sleep' matches training: 'gut'")
    [note] = scoring.score(trained[0], table.replace({"Sleep": {"Good": "gut"}})).notes
    assert f"In {(table['Sleep'] == 'Good').sum()} rows" in note


def test_a_model_of_format_1_keeps_the_clock_that_it_was_trained_on(tmp_path):
    """That format took the hour of a Unix time in UTC."""
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    about = json.loads((tmp_path / "boredom.json").read_text())
    hour = next(each for each in about["inputs"] if each["name"] == "first_hour")
    hour.update(name="seen: hour", column="seen", part="hour")
    (tmp_path / "boredom.json").write_text(json.dumps(about))
    x = features(simulate().table())[:50]
    unix = x.assign(seen=1_699_920_000 + 3600 * x["first_hour"])
    np.testing.assert_equal(
        ennui.predict(tmp_path, unix)["probability"].to_numpy(),
        ennui.predict(STORED, x)["probability"].to_numpy(),
    )


def test_an_empty_box_is_unticked_only_in_a_row_that_has_something(table, trained):
    table.loc[0, table.columns.drop("id")] = None
    [note, _] = scoring.score(trained[0], table.replace({"dog": {"": "Nein"}})).notes
    assert note == "In 'dog', these count as a tick: 'nein'"
    assert trained[0].given.iloc[0].isna().all()
