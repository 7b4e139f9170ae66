"""Chapter 1: the table before any model."""

import math
import textwrap

import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import display

from ennui.data.table import features
from ennui.report.linked import linked_views
from ennui.report.page import style
from ennui.report.page.chapter import Chapter
from ennui.report.page.privacy import FEWEST_VALUES, describe
from ennui.report.page.words import count, listed, positive_class, text

LINKED = 4  # features in the linked views, besides the rating
MOST_DRAWN = 42  # on a wider table, figures show the features with the highest F


class Exploration(Chapter):
    def __init__(self, study: str) -> None:
        super().__init__(study, "exploration")
        self.rows = self.study.load("table/rows")
        self.rating = self.rows["rating"]
        derived = self.study.load_json("table/about")["derived"]
        self.features = features(self.rows).drop(columns=derived)
        self.f = f_test(self.features, self.rating)
        self.drawn = self.features.loc[:, self.features.columns.isin(self.f.index[:MOST_DRAWN])]
        self.rating_label = f"{self.study.params.subject} rating"
        self.narrowed = ""
        if self.drawn.shape != self.features.shape:
            self.narrowed = f" Only the {MOST_DRAWN} of {len(self.f)} features with the highest F."

    def describe(self) -> None:
        self.say(
            f"The table has {len(self.rows):,} ratings of {text(self.study.params.subject)} from "
            f"{self.rows['person'].nunique()} people, and {count(len(self.f), 'measured feature')}."
        )
        if self.simulated:
            matrix = self.features.describe().T.astype({"count": int})
        else:
            self.say(
                "An extreme is one person's own reading, so the range is given from 5% to 95%. "
                f"A feature with fewer than {FEWEST_VALUES} values shows only their number."
            )
            matrix = describe(self.features, [0.05, 0.25, 0.5, 0.75, 0.95])
        self.table("descriptive", matrix.reset_index(names="feature"))

    def ratings(self) -> None:
        threshold = self.study.params.threshold
        figure, axes = style.canvas(2.6)
        if (self.rating % 1 == 0).all() and np.ptp(self.rating) <= 20:
            sns.histplot(x=self.rating, discrete=True, shrink=0.85, color=style.PLAIN, ax=axes)
            axes.locator_params("x", integer=True)
            axes.axvline(math.ceil(threshold) - 0.5, color=style.INK, label="threshold")
        else:
            sns.histplot(x=self.rating, bins=20, color=style.PLAIN, ax=axes)
            axes.axvline(threshold, color=style.INK, label="threshold")
        axes.set(xlabel=self.rating_label, ylabel="answers")
        axes.legend(frameon=False)
        self.figure("ratings", figure, "How the ratings are spread.")
        share = (self.rating >= threshold).mean()
        self.say(f"{share:.0%} of the answers are positive: {positive_class(self.study)}.")

    def people(self) -> None:
        positive = self.rating >= self.study.params.threshold
        people = positive.groupby(self.rows["person"]).agg(["size", "sum"])
        people = people.sort_values("size", ascending=False, kind="stable")
        figure, axes = style.canvas(2.8)
        place = np.arange(1, len(people) + 1)
        axes.bar(place, people["size"], color=style.PALE, label="negative")
        axes.bar(place, people["sum"], color=style.PLAIN, label="positive")
        axes.set(xlabel="people, from the most to the least active", ylabel="answers")
        axes.locator_params(integer=True)
        style.legend_above(figure, axes)
        self.figure("people", figure, "Answers per person, by class.")
        half = int((people["size"].cumsum() < len(self.rows) / 2).sum()) + 1
        between = (
            self.rating.groupby(self.rows["person"]).transform("mean").var() / self.rating.var()
        )
        self.say(
            f"The {half} most active of the {len(people)} people gave half of the answers. Each "
            f"person's own mean accounts for {between:.0%} of the variance in the ratings."
        )

    def missing(self) -> None:
        share = self.features.isna().mean().sort_values(ascending=False, kind="stable")
        incomplete = share.index[share > 0]
        if incomplete.empty:
            return self.say("No value is missing in this table.")
        by_person = self.features[incomplete].isna().groupby(self.rows["person"]).mean()
        shown = by_person.iloc[:, :20]
        figure, axes = style.canvas(1.2 + 0.22 * shown.shape[1])
        sns.heatmap(
            shown.sort_values(list(shown)).T, vmin=0, vmax=1, cmap="Blues", xticklabels=False,
            yticklabels=True, cbar_kws={"label": "share missing"}, ax=axes,
        )  # fmt: skip
        axes.set(xlabel="people")
        axes.tick_params(axis="y", rotation=0)
        self.figure("missing", figure, "The emptiest features: how much of each a person lacks.")
        absent = int((by_person == 1).any(axis="columns").sum())
        return self.say(
            f"There are gaps in {count(len(incomplete), 'feature')}. {absent} of the "
            f"{len(by_person)} people lack at least one of them in every answer."
        )

    def against_rating(self) -> None:
        columns, graded = 6, self.rating.nunique() > 2
        rows = math.ceil(self.drawn.shape[1] / columns)
        figure, grid = style.canvas(1.35 * rows + 0.3, rows, columns, sharey=True, squeeze=False)
        for axes, name in zip(grid.flat, self.drawn, strict=False):
            bands = _bands(self.drawn[name], self.rating)
            if graded:
                axes.vlines(bands["value"], bands["25%"], bands["75%"], color=style.PALE)
            axes.plot(bands["value"], bands["mean"], "o-", color=style.PLAIN, markersize=3, lw=1)
            axes.set_title(_wrapped(name), size=6.5)
            axes.tick_params(labelsize=6)
            axes.locator_params(nbins=3)
            axes.margins(x=0.12)
        for axes in grid.flat[self.drawn.shape[1] :]:
            axes.remove()
        figure.supylabel(self.rating_label, size=10)
        bars = " and its middle half (grey)" if graded else ""
        caption = f"The mean rating{bars}, in up to six bands of each feature."
        self.figure("against_rating", figure, caption + self.narrowed)

    def linked(self, rows: bool = False) -> None:
        """Single rows are drawn only if `rows` asks for them, or the data are simulated."""
        shown = self.features[self.f.index[:LINKED]]
        name = self.rating_label + " " * (self.rating_label in shown)
        rows = rows or self.simulated
        display(
            {"text/html": linked_views(pd.concat([self.rating.rename(name), shown], axis=1), rows)},
            raw=True,
        )
        self.say(
            "The last view places single answers by their ranks in two features."
            if rows
            else "These views hold only counts, and a count under five shows as none. To draw "
            "single answers too, call `chapter.linked(rows=True)` in the notebook."
        )

    def correlations(self) -> None:
        matrix = self.drawn.corr()
        if len(matrix) == 1:
            return self.say("This table has one feature, so this does not apply.")
        figure, axes = style.canvas(min(7, 3 + 0.2 * len(matrix)))
        sns.heatmap(
            matrix, vmin=-1, vmax=1, cmap="vlag", square=True, xticklabels=True, yticklabels=True,
            cbar_kws={"label": "Pearson correlation", "shrink": 0.5}, ax=axes,
        )  # fmt: skip
        axes.tick_params(labelsize=7)
        self.figure("correlations", figure, "Correlations between features." + self.narrowed)
        twins = int(np.triu(matrix.abs() > 0.9, k=1).sum())
        return self.say(f"Near copies, with a correlation beyond 0.9: {count(twins, 'pair')}.")

    def f_test(self) -> None:
        top = self.f.head(15)
        figure, axes = style.canvas(1 + 0.22 * len(top))
        sns.barplot(x=top.to_numpy(), y=top.index, orient="h", color=style.PLAIN, ax=axes)
        axes.set(xlabel="F statistic against the rating", ylabel="")
        self.figure("f_test", figure, "The features with the strongest linear link to the rating.")
        self.say(f"The highest F belongs to {listed(top.index[:3])}.")


def f_test(x: pd.DataFrame, rating: pd.Series) -> pd.Series:
    """The F of a straight line through each feature's known values, highest first."""
    with np.errstate(divide="ignore", invalid="ignore"):
        explained = x.corrwith(rating) ** 2
    f = explained / (1 - explained).clip(lower=1e-12) * (x.count() - 2)
    return f.fillna(0).sort_values(ascending=False, kind="stable")


def _bands(values: pd.Series, rating: pd.Series) -> pd.DataFrame:
    """Bands of fewer than five answers are left out, so that no single answer can be read off."""
    band = values if values.nunique() <= 6 else np.ceil(6 * values.rank(pct=True))
    bands = rating.groupby(band).describe().assign(value=values.groupby(band).median())
    return bands[bands["count"] >= 5]


def _wrapped(name: str) -> str:
    lines = textwrap.wrap(name.replace("_", " "), 19)
    return "\n".join(lines if len(lines) <= 3 else [lines[0], "…", lines[-1]])
