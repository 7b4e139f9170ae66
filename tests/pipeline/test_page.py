"""Tables and figures say where their numbers come from, and can be read in any script."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager, get_data_path, rc_context
from matplotlib.text import Text
from PIL import Image

import ennui
from ennui.report import page

pytestmark = pytest.mark.filterwarnings("error:Glyph")  # matplotlib's warning of a box
STEPS, SLEEP = "걸음 수", "การนอน"


@pytest.fixture(autouse=True)
def shown(monkeypatch):
    """The text that a report shows."""
    texts = []

    def display(data, **options):
        texts.extend(text for kind, text in data.items() if kind.startswith("text"))

    monkeypatch.setattr(page, "display", display)
    with rc_context({"backend": "agg"}):
        yield texts


@pytest.mark.parametrize("simulated", [False, True])
def test_a_figure_is_saved_at_its_width_with_its_caption_and_numbers(tmp_path, simulated):
    report = ennui.Report(simulated=simulated, out=tmp_path)
    figure, axes = plt.subplots(figsize=(3.5, 2))
    (steps := pd.Series([3, 5], pd.Index(["a", "b"], name="day"), name="steps")).plot.bar(ax=axes)
    report.figure(figure, "steps", "5% more.", numbers=steps, stands_for="Figure 1")
    stem = tmp_path / "figures" / "steps"
    picture, pdf = Image.open(stem.with_suffix(".png")), stem.with_suffix(".pdf").read_bytes()
    assert (picture.width, round(picture.info["dpi"][0])) == (1050, 300)
    assert (np.asarray(picture.convert("L"))[600:] < 200).any() == simulated  # the mark, below it
    assert re.search(rb"MediaBox \[ 0 0 252 ", pdf)  # points
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf
    assert r"{5\% more. Stands for Figure 1 of" in stem.with_suffix(".tex").read_text()
    numbers = pd.read_csv(stem.with_suffix(".csv"), index_col="day")
    assert (numbers["steps"].to_dict(), "origin" in numbers) == ({"a": 3, "b": 5}, simulated)


def test_outside_the_pipeline_nothing_is_written(tmp_path, monkeypatch, shown):
    monkeypatch.chdir(tmp_path)
    report = ennui.Report()
    report.figure(plt.figure(), "empty", "Nothing.")
    report.table(pd.DataFrame({"steps": [7]}), "steps")
    assert ("<td>7</td>" in shown[-1], list(tmp_path.iterdir())) == (True, [])


def texts(figure):
    return {text.get_text() for text in figure.findobj(Text)}


@pytest.mark.parametrize(
    ("name", "columns", "simulated", "labels"),
    [
        ("scores", ["f1"], True, {"simulated"}),
        ("scores", ["f1"], False, set()),
        ("published_scores", ["f1"], True, {"published"}),
        ("published_scores", ["f1"], False, {"published"}),
        ("best", ["f1", "published f1"], True, {"published", "simulated"}),
        ("best", ["f1", "published f1"], False, {"published"}),
    ],
)
def test_a_table_names_its_origin_in_every_format(
    tmp_path, shown, name, columns, simulated, labels
):
    ennui.Report(simulated=simulated, out=tmp_path).table(pd.DataFrame(0.5, [0], columns), name)
    stem = tmp_path / "tables" / name
    below_the_header = [
        stem.with_suffix(".csv").read_text().partition("\n")[2],
        stem.with_suffix(".tex").read_text().partition("bottomrule")[2],
        shown[0].partition("</table>")[2],
    ]
    for text in below_the_header:
        assert {word for word in ("published", "simulated") if word in text.lower()} == labels


@pytest.mark.parametrize(
    ("label", "note"),
    [("ours", "simulated data"), ("published", "simulated data, except where marked published")],
)
def test_a_figure_does_not_call_a_published_mark_simulated(tmp_path, shown, label, note):
    report, (figure, axes) = ennui.Report(simulated=True), plt.subplots()
    axes.plot([1], label=label)
    axes.legend()
    report.figure(figure, "scores", "Scores.")
    assert note in texts(figure)


@pytest.fixture
def system_fonts(monkeypatch):
    """A machine with only matplotlib's own fonts, and those whose paths are added."""
    manager, paths = font_manager.fontManager, []
    own = [font for font in manager.ttflist if font.fname.startswith(get_data_path())]
    monkeypatch.setattr(manager, "ttflist", own)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: paths)
    return paths


def write_font(path, characters):
    builder, names = FontBuilder(1000), [".notdef", "blank"]
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap(dict.fromkeys(map(ord, characters), "blank"))
    builder.setupGlyf({name: TTGlyphPen(None).glyph() for name in names})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": path.stem, "styleName": "Regular", "psName": path.stem})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)
    return str(path)


def draw(folder):
    report, (figure, axes) = ennui.Report(out=folder), plt.subplots()
    axes.barh([f"place = {STEPS}", SLEEP], [1, 2])
    axes.set_title(STEPS)
    report.figure(figure, "features", "Features.")
    return texts(figure)


def test_any_installed_font_that_has_the_script_is_used(tmp_path, shown, system_fonts):
    (damaged := tmp_path / "Damaged.ttf").write_text("no font")
    system_fonts += [write_font(tmp_path / f"{n}.ttf", s) for n, s in [("K", STEPS), ("T", SLEEP)]]
    system_fonts.append(str(damaged))
    assert {f"place = {STEPS}", SLEEP, STEPS} <= draw(tmp_path)
    assert "install" not in "".join(shown)


def test_words_that_no_font_has_get_a_key_and_advice(tmp_path, shown, system_fonts):
    assert {"place = [1]", "[2]", "[1]"} <= draw(tmp_path)
    for expected in (f"1&#93; is {STEPS}", f"2&#93; is {SLEEP}", "Sans CJK and Noto Sans Thai"):
        assert expected in shown[-1]
