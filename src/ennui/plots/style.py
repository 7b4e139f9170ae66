"""The look of every figure. The colours are Okabe and Ito's colour-blind-safe set."""

from collections.abc import Callable

import matplotlib as mpl
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

WIDTH = 8.0  # inches
DPI = 300  # of saved figures
FONT, FONT_SIZE = "DejaVu Sans", 10
LONGEST_LABEL = 48

INK, GREY, PALE = "#222222", "#777777", "#c4c4c4"
PLAIN = "#5b7c99"  # for data that belong to no protocol or approach
PALETTE = [PLAIN, "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#0072B2", "#56B4E9", INK]
CLASS_COLOURS = {"negative": PLAIN, "positive": "#D55E00"}
CLUSTER_COLOURS = ["#332288", "#999933"]  # from Paul Tol's set: a cluster is not a class
PROTOCOL_COLOURS = {
    "thesis": "#E69F00",
    "thesis_unshuffled": "#56B4E9",
    "known_people": "#222222",
    "new_people": "#0072B2",
}
APPROACH_COLOURS = {0: PLAIN, 1: "#009E73", 2: "#CC79A7", 3: "#D55E00"}


def apply() -> None:
    matplotlib.style.use("seaborn-v0_8-ticks")
    # A column called "cost in $ or US$" is text, not a formula.
    mpl.rcParams.update(
        {
            "text.parse_math": False,
            "font.family": FONT,
            "pdf.fonttype": 42,  # TrueType
            "figure.figsize": (WIDTH, 3),
            "figure.constrained_layout.use": True,
            "figure.labelsize": FONT_SIZE,
            "axes.prop_cycle": f"cycler(color={PALETTE})",
            "legend.frameon": False,
            "legend.title_fontsize": 0.92 * FONT_SIZE,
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


def legend_above(figure: Figure, axes: Axes, columns: int = 4) -> None:
    handles, labels = axes.get_legend_handles_labels()
    entries = dict(zip(labels, handles, strict=True))
    figure.legend(
        entries.values(), entries, loc="outside upper center", ncols=columns, frameon=False
    )


def every_axis(figure: Figure) -> list[Axis]:
    return [axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)]


def rewrite_ticks(figure: Figure, rewrite: Callable[[str], str]) -> None:
    for axis in every_axis(figure):
        labels = [label.get_text() for label in axis.get_ticklabels()]
        if (changed := list(map(rewrite, labels))) != labels:
            axis.set_ticks(axis.get_ticklocs(), changed)


def shorten(label: str) -> str:
    """A column can be named by a whole question, which would leave no room for the plot."""
    half, long = LONGEST_LABEL // 2, len(label) > LONGEST_LABEL and "\n" not in label
    return f"{label[:half]}…{label[-half:]}" if long else label
