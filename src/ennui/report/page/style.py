"""The look of every figure. The colours are Okabe and Ito's colour-blind-safe set."""

from typing import Any

import matplotlib as mpl
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

WIDTH = 8.0  # inches
DPI = 120

INK, GREY, PALE = "#222222", "#777777", "#c4c4c4"
PLAIN = "#5b7c99"  # for data that belong to no protocol or approach
PROTOCOL_COLOURS = {"thesis": "#E69F00", "thesis_unshuffled": "#56B4E9", "new_people": "#0072B2"}
APPROACH_COLOURS = {1: "#009E73", 2: "#CC79A7", 3: "#D55E00"}


def apply() -> None:
    sns.set_theme(context="notebook", style="ticks", font="DejaVu Sans", font_scale=0.85)
    # A column called "cost in $ or US$" is text, not a formula.
    mpl.rcParams.update(
        {
            "text.parse_math": False,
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
