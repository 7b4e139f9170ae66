"""One person's values are planted in a table, and looked for in all that its chapters publish."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import Collection, QuadMesh
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from ennui.report import chapter
from ennui.report.approach import Approach
from ennui.report.audit import Audit
from ennui.report.exploration import Exploration
from ennui.report.preparation import Preparation
from ennui.report.targets import Targets

DOSE, TABLETS, BUSY, FAR, RATING, ANSWERS = 73_100, 41_700, 88_300, 9_650_000, 937, 347
INCOMES = 2000 * 1.07 ** np.arange(22)  # one for each person


def planted_table():
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(22), [ANSWERS] + [12] * 21)
    rows, noise = len(person), rng.random(len(person))
    table = pd.DataFrame({"person": person.astype(str), "time": pd.NaT})
    return table.assign(
        rating=np.where(person == 3, RATING, 100 * rng.random(rows)),
        dose=np.where(person == 0, DOSE + noise, np.nan),
        tablets=np.where(person == 1, TABLETS, 0.0),
        steps=np.where(person == 0, BUSY + noise, 100 * noise),
        distance=np.where(person == 2, FAR, np.where(person > 15, np.nan, rng.random(rows))),
        income=INCOMES[person],
    )


def drawn_numbers(figure):
    for axes in figure.axes:
        yield from [*axes.get_xlim(), *axes.get_ylim(), *axes.dataLim.extents]
        for artist in axes.get_children():
            if isinstance(artist, Line2D):
                yield from artist.get_xydata().flat
            elif isinstance(artist, Rectangle):
                yield from artist.get_bbox().extents
            elif isinstance(artist, QuadMesh):
                yield from artist.get_array().compressed()
            elif isinstance(artist, Collection):
                yield from (number for path in artist.get_paths() for number in path.vertices.flat)


def test_no_chapter_publishes_a_planted_value(in_process, shown, monkeypatch):
    study = in_process(planted_table(), ["logistic"])
    about = {"simulated": False, "derived": ["income"], "two_valued": False}
    study.save_json("table/about", study.load_json("table/about") | about)
    study.prepare()
    study.fit()
    study.stage("targets")
    study.stage("audit")
    shutil.copytree(Path(__file__).parents[2] / "data/published", study.root / "data/published")
    numbers = []
    monkeypatch.setattr(chapter, "_save", lambda f, _: numbers.extend(drawn_numbers(f)) or b"")

    chapters = {
        Exploration(study.root): "describe ratings people missing against_rating linked "
        "correlations f_test",
        Preparation(study.root): "derived scaling missing_code",
        Targets(study.root): "binnings grid",
        Audit(study.root): "checks folds calibration importance learning_curve",
    } | {Approach(study.root, number): "show" for number in (1, 2, 3)}
    for lesson, parts in chapters.items():
        for part in parts.split():
            getattr(lesson, part)()
    files = [path.read_text() for path in study.reports.rglob("*") if path.is_file()]
    text = re.sub(r"#[0-9a-f]{6}\b", "", " ".join([*shown, *files]))  # colours are no numbers
    numbers = np.array([*numbers, *map(float, re.findall(r"\d+\.?\d*(?:e[+-]\d+)?", text))])

    for value in (DOSE, TABLETS, BUSY, FAR, RATING):
        assert not np.isclose(numbers, value, rtol=0.002).any(), value
    for value in (*INCOMES[1:], ANSWERS):
        assert not np.isclose(numbers, value, rtol=1e-5).any(), value
    # With a missing code of -999, the share of the scaled range would give the extreme away.
    squeezed = pd.read_csv(study.reports / "tables/approach_1/squeezed.csv")
    assert squeezed["feature"].tolist() == ["distance"]
    assert squeezed.iloc[0, 1] != pytest.approx(FAR / (FAR + 999), abs=1e-5)
    assert "dose and tablets. The models still use them" in text
    assert "answers and positives are withheld" in text
