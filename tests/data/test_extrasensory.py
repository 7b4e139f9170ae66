import csv
import gzip
import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from ennui.core.errors import InputError
from ennui.data.extrasensory import read_extrasensory
from ennui.data.table import Removal

HEADER = "timestamp,acc:mean,label:SITTING,label_source\n"
FILES = {
    "features/A.features_labels": HEADER
    + "600,1,1,2\n660,nan,1,2\n720,100,0,2\n899,3,0,2\n900,5,1,2\n1500,9,1,2\n",
    "features/deeper/B.features_labels": HEADER + "610,7,1,2\n",
    "features/C.features_labels": HEADER + "610,8,1,2\n",
    "moods/A.moods": "timestamp,BORED,TIRED\n"
    "600.0,1,0\n660.0,0,0\n720.0,nan,nan\n899.0,0,0\n900.0,1,0\n2000.0,1,0\n",
    "moods/B.moods": "timestamp,BORED,TIRED\n610.0,0,1\n",
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        path = tmp_path / f"{name}.csv.gz"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()))
    return tmp_path


def test_windows_average_one_persons_labelled_minutes(folder):
    table = read_extrasensory(folder).table
    assert table.drop(columns="time").to_dict("list") == {
        "person": ["A", "A", "B"],
        "rating": [1 / 3, 1, 0],
        "acc:mean": [2, 5, 7],
    }
    assert table.time.dt.minute.tolist() == [10, 15, 10]


def test_a_persons_second_file_must_be_a_copy(folder):
    expected = read_extrasensory(folder).table
    (copy := folder / "B.moods.csv").write_text(FILES["moods/B.moods"])
    assert read_extrasensory(folder).table.equals(expected)
    copy.write_text("timestamp,BORED,TIRED\n610.0,1,1\n")
    with pytest.raises(InputError, match=r"two different files called B\.moods\.csv"):
        read_extrasensory(folder)


def test_what_is_left_out_is_counted(folder):
    assert read_extrasensory(folder).removals == (
        Removal("entry", "a minute with no mood label", 3),
        Removal("entry", "a labelled minute with no features", 1),
        Removal("column", "a self-report, not a sensor", 1, "label:SITTING"),
        Removal("column", "a self-report, not a sensor", 1, "label_source"),
    )


def test_the_mood_is_a_parameter(folder):
    assert read_extrasensory(folder, "tired").table.rating.tolist() == [0, 0, 1]
    with pytest.raises(InputError, match="Did you mean 'BORED'"):
        read_extrasensory(folder, "BORD")


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_the_makers_archives_need_no_unpacking(folder, tmp_path_factory, kind):
    packed = tmp_path_factory.mktemp("packed")
    for part in ("features", "moods"):
        archive = Path(shutil.make_archive(packed / part, kind, folder / part))
    assert read_extrasensory(packed).table.equals(read_extrasensory(folder).table)
    archive.write_bytes(archive.read_bytes()[:100])
    with pytest.raises(InputError, match=f"{archive.name} is cut short"):
        read_extrasensory(packed)


def test_missing_and_damaged_files_are_named(folder):
    with pytest.raises(InputError, match=r"<UUID>\.moods"):
        read_extrasensory(folder / "features")
    (folder / "moods" / "B.moods.csv.gz").write_text("not gzip")
    with pytest.raises(InputError, match=r"B\.moods\.csv\.gz is damaged"):
        read_extrasensory(folder)


def test_real_windows_agree_with_a_plain_count(real_data):
    windows = defaultdict(list)
    for path in (real_data / "extrasensory").rglob("*.moods.csv.gz"):
        with gzip.open(path, "rt") as file:
            for minute in csv.DictReader(file):
                if not np.isnan(bored := float(minute["BORED"])):
                    windows[path.name[:36], float(minute["timestamp"]) // 300].append(bored)
    table = read_extrasensory(real_data / "extrasensory").table
    assert table.shape == (len(windows), 3 + 225)
    assert table.person.tolist() == [person for person, _ in sorted(windows)]
    np.testing.assert_allclose(table.rating, [np.mean(windows[key]) for key in sorted(windows)])
