"""The look of every figure. The colours are Okabe and Ito's colour-blind-safe set."""

from typing import Any

import matplotlib as mpl
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

WIDTH = 8.0  # inches
DPI = 120
FONT, FONT_SIZE = "DejaVu Sans", 10
PDF_FONTS = 3  # 42 embeds TrueType, which some publishers ask for; it takes longer
EAST_ASIAN_FONTS = [  # those of Linux, Windows and macOS, for characters that FONT lacks
    *["Noto Sans CJK JP", "WenQuanYi Micro Hei", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic"],
    *["Arial Unicode MS", "Hiragino Sans", "Apple SD Gothic Neo"],
]
LONGEST_LABEL = 48

INK, GREY, PALE = "#222222", "#777777", "#c4c4c4"
PLAIN = "#5b7c99"  # for data that belong to no protocol or approach
PROTOCOL_COLOURS = {
    "thesis": "#E69F00",
    "thesis_unshuffled": "#56B4E9",
    "known_people": "#222222",
    "new_people": "#0072B2",
}
APPROACH_COLOURS = {0: PLAIN, 1: "#009E73", 2: "#CC79A7", 3: "#D55E00"}


def apply() -> None:
    matplotlib.style.use("seaborn-v0_8-ticks")
    installed = set(fontManager.get_font_names())
    mpl.rcParams["font.family"] = [FONT, *(font for font in EAST_ASIAN_FONTS if font in installed)]
    # A column called "cost in $ or US$" is text, not a formula.
    mpl.rcParams.update(
        {
            "text.parse_math": False,
            "pdf.fonttype": PDF_FONTS,
            **dict.fromkeys(["font.size", "axes.labelsize", "axes.titlesize"], FONT_SIZE),
            **dict.fromkeys(
                ["xtick.labelsize", "ytick.labelsize", "legend.fontsize"], 0.92 * FONT_SIZE
            ),
            "patch.edgecolor": "white",
            "patch.force_edgecolor": True,
            "axes.formatter.useoffset": False,
            "axes.spines.top": False,
            "axes.spines.right": False,
        }
    )


def canvas(height: float, rows: int = 1, columns: int = 1, **options: Any) -> tuple[Figure, Any]:
    figure = Figure(figsize=(WIDTH, height), dpi=DPI, layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def legend_above(figure: Figure, axes: Axes, columns: int = 4) -> None:
    handles, labels = axes.get_legend_handles_labels()
    entries = dict(zip(labels, handles, strict=True))
    figure.legend(
        entries.values(), entries, loc="outside upper center", ncols=columns, frameon=False
    )


def shorten_labels(figure: Figure) -> None:
    """A column can be named by a whole question, which would leave no room for the plot."""
    half = LONGEST_LABEL // 2
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        labels = [label.get_text() for label in axis.get_ticklabels()]
        long = [len(label) > LONGEST_LABEL and "\n" not in label for label in labels]
        if any(long):
            cut = [f"{t[:half]}…{t[-half:]}" if c else t for t, c in zip(labels, long, strict=True)]
            axis.set_ticks(axis.get_ticklocs(), cut)
