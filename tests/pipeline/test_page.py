"""Tables and figures say where their numbers come from, and can be read in any script."""

import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager, get_data_path
from matplotlib.text import Text

from ennui.core.study import Study
from ennui.plots import style
from ennui.report.chapter import Chapter

pytestmark = pytest.mark.filterwarnings("error:Glyph")  # matplotlib's warning of a box
STEPS, SLEEP = "걸음 수", "การนอน"


def chapter_on(folder, simulated):
    Study(folder).save_json("table/about", {"simulated": simulated})
    return Chapter(folder, "lesson")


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
    chapter_on(tmp_path, simulated).table(name, pd.DataFrame(0.5, [0], columns))
    stem = tmp_path / "reports" / "tables" / "lesson" / name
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
    chapter, (figure, axes) = chapter_on(tmp_path, True), style.canvas(2)
    axes.plot([1], label=label)
    style.legend_above(figure, axes)
    chapter.figure("scores", figure, "Scores.")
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
    chapter, (figure, axes) = chapter_on(folder, False), style.canvas(2)
    axes.barh([f"place = {STEPS}", SLEEP], [1, 2])
    axes.set_title(STEPS)
    chapter.figure("features", figure, "Features.")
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
