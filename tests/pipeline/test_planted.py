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
from matplotlib.text import Text

ROOT = Path(__file__).parents[2]
# Deployment is left out: it needs the exported network, and so TensorFlow, which is slow.
NOTEBOOKS = [path.name for path in sorted(ROOT.glob("notebooks/0[1-7]*.ipynb"))]
NOTEBOOKS.append("05_models/logistic.ipynb")
DOSE, TABLETS, BUSY, FAR, RATING, ANSWERS = 73_100, 41_700, 88_300, 9_650_000, 937, 347
INCOMES = 2000 * 1.07 ** np.arange(22)  # one for each person
WITHHELD = {
    "01_exploration.ipynb": "dose and tablets. The models still use them",
    "07_audit.ipynb": "answers and positives are withheld",
}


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
                yield from np.ma.compressed(artist.get_offsets())


def published_numbers(chapter):
    """Every number in a chapter's text, figures and saved files."""
    labels = [text.get_text() for figure in chapter.figures for text in figure.findobj(Text)]
    shown = re.sub(r"(?<=\d),(?=\d{3})", "", " ".join([chapter.text, *labels]))  # as in 73,100
    files = [path for path in chapter.out.rglob("*") if path.suffix in (".csv", ".tex")]
    text = " ".join([shown, *(path.read_text(encoding="utf-8") for path in files)])
    text = re.sub(r"#[0-9a-f]{6}\b", "", text)  # colours are no numbers
    drawn = [number for figure in chapter.figures for number in drawn_numbers(figure)]
    return np.array([*drawn, *map(float, re.findall(r"\d+\.?\d*(?:e[+-]\d+)?", text))])


@pytest.fixture(scope="module")
def study(in_process):
    study = in_process(planted_table(), ["logistic"])
    about = {"simulated": False, "derived": ["income"], "two_valued": False}
    study.save_json("table/about", study.load_json("table/about") | about)
    study.prepare()
    study.fit()
    study.stage("targets")
    study.stage("audit")
    study.stage("verdict")
    shutil.copytree(ROOT / "data/published", study.root / "data/published")
    return study


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_no_chapter_publishes_a_planted_value(study, run_cells, notebook):
    chapter = run_cells(notebook, study.root)
    numbers = published_numbers(chapter)
    for value in (DOSE, TABLETS, BUSY, FAR, RATING):
        assert not np.isclose(numbers, value, rtol=0.002).any(), value
    for value in (*INCOMES[1:], ANSWERS):
        assert not np.isclose(numbers, value, rtol=1e-5).any(), value
    assert WITHHELD.get(notebook, "") in chapter.text
    if notebook == "04_approach_1.ipynb":
        # With a missing code of -999, the share of the scaled range would give the extreme away.
        squeezed = pd.read_csv(chapter.out / "figures/squeezed.csv")
        assert squeezed["feature"].tolist() == ["distance"]
        assert squeezed.iloc[0, 1] != pytest.approx(FAR / (FAR + 999), abs=1e-5)
