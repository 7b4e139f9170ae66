"""Chapter 1: the table before any model."""

import math
import textwrap

import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import display

from ennui.data.table import FEWEST_PEOPLE, features
from ennui.plots import style
from ennui.plots.words import count, listed, positive_class, text
from ennui.report import privacy
from ennui.report.chapter import Chapter
from ennui.report.linked import linked_views

LINKED = 4  # features in the linked views, besides the rating
MOST_DRAWN = 42  # on a wider table, figures show the features with the highest F
POOLED = f"means over groups of at least {FEWEST_PEOPLE} people"
NOTHING = "Every feature is withheld, so there is nothing to show."


class Exploration(Chapter):
    def __init__(self, study: str) -> None:
        super().__init__(study, "exploration")
        self.rows = self.study.load("table/rows")
        self.rating, self.person = self.rows["rating"], self.rows["person"]
        derived = self.study.load_json("table/about")["derived"]
        self.features = features(self.rows).drop(columns=derived)
        self.shown = privacy.publishable(self.features, self.person)
        self.f = f_test(self.shown, self.rating)
        self.drawn = self.shown.loc[:, self.shown.columns.isin(self.f.index[:MOST_DRAWN])]
        self.rating_label = f"{self.study.params.subject} rating"
        self.narrowed = ""
        if self.drawn.shape != self.shown.shape:
            self.narrowed = f" Only the {MOST_DRAWN} of {len(self.f)} features with the highest F."

    def describe(self) -> None:
        self.say(
            f"The table has {len(self.rows):,} ratings of {text(self.study.params.subject)} from "
            f"{self.person.nunique()} people, and "
            f"{count(self.features.shape[1], 'measured feature')}."
        )
        if len(withheld := self.features.columns.difference(self.shown.columns)):
            self.say(
                f"Withheld from the figures, since fewer than {FEWEST_PEOPLE} people have them or "
                f"differ from the rest in them: {listed(withheld)}. The models still use them."
            )
        if self.simulated:
            matrix = self.features.describe().T.astype({"count": int})
        else:
            self.say(
                f"No number here is one person's own. A percentile is a value that {FEWEST_PEOPLE} "
                f"people share, or the mean of the nearest {FEWEST_PEOPLE} people's. Nobody has "
                f"more than a fifth of the weight. {privacy.EMPTY_CELLS}"
            )
            matrix = privacy.describe(self.features, self.person, [0.05, 0.25, 0.5, 0.75, 0.95])
        self.table("descriptive", matrix.reset_index(names="feature"))

    def ratings(self) -> None:
        threshold = self.study.params.threshold
        figure, axes = style.canvas(2.6)
        if (self.rating % 1 == 0).all() and np.ptp(self.rating) <= 20:
            shown = self.rating[privacy.is_shared(self.rating, self.person)]
            sns.histplot(x=shown, discrete=True, shrink=0.85, color=style.PLAIN, ax=axes)
            axes.locator_params("x", integer=True)
            axes.axvline(math.ceil(threshold) - 0.5, color=style.INK, label="threshold")
        else:
            shown = privacy.microaggregate(self.rating, self.person).dropna()
            sns.histplot(x=shown, bins=20, color=style.PLAIN, ax=axes)
            axes.axvline(threshold, color=style.INK, label="threshold")
        axes.set(xlabel=self.rating_label, ylabel="answers")
        axes.legend(frameon=False)
        rare = f" Ratings that fewer than {FEWEST_PEOPLE} people gave are withheld."
        caption = "How the ratings are spread." + rare * (len(shown) < len(self.rating))
        self.figure("ratings", figure, caption)
        share = (self.rating >= threshold).mean()
        self.say(f"{share:.0%} of the answers are positive: {positive_class(self.study)}.")

    def people(self) -> None:
        positive = self.rating >= self.study.params.threshold
        people = positive.groupby(self.person).agg(["size", "mean"])
        people = people.sort_values("size", ascending=False, kind="stable")
        figure, axes = style.canvas(2.8)
        groups = privacy.pool_people(people)
        bars = {"x": np.cumsum(groups.index) - groups.index, "width": groups.index, "align": "edge"}
        axes.bar(height=groups["size"], color=style.PALE, label="negative", **bars)
        axes.bar(
            height=groups["size"] * groups["mean"], color=style.PLAIN, label="positive", **bars
        )
        axes.set(xlabel="people, from the most to the least active", ylabel="answers per person")
        axes.locator_params(integer=True)
        style.legend_above(figure, axes)
        self.figure("people", figure, f"Answers by class, as {POOLED}.")
        half = int((people["size"].cumsum() < len(self.rows) / 2).sum()) + 1
        busiest = f"The {max(half, FEWEST_PEOPLE)} most active of the {len(people)} people"
        between = self.rating.groupby(self.person).transform("mean").var() / self.rating.var()
        self.say(
            f"{busiest} gave at least half of the answers. Each person's own mean accounts for "
            f"{between:.0%} of the variance in the ratings."
        )

    def missing(self) -> None:
        share = self.features.isna().mean().sort_values(ascending=False, kind="stable")
        incomplete = share.index[share > 0]
        if incomplete.empty:
            return self.say("No value is missing in this table.")
        by_person = self.features[incomplete].isna().groupby(self.person).mean()
        shown = by_person.iloc[:, :20]
        figure, axes = style.canvas(1.2 + 0.22 * shown.shape[1])
        sns.heatmap(
            privacy.pool_people(shown.sort_values(list(shown))).T, vmin=0, vmax=1, cmap="Blues",
            xticklabels=False, yticklabels=True, cbar_kws={"label": "share missing"}, ax=axes,
        )  # fmt: skip
        axes.set(xlabel="groups of people with like gaps")
        axes.tick_params(axis="y", rotation=0)
        caption = f"How much of the emptiest features people lack, as {POOLED}."
        self.figure("missing", figure, caption)
        absent = int((by_person == 1).any(axis="columns").sum())
        return self.say(
            f"There are gaps in {count(len(incomplete), 'feature')}. {absent} of the "
            f"{len(by_person)} people lack at least one of them in every answer."
        )

    def against_rating(self) -> None:
        if self.drawn.empty:
            return self.say(NOTHING)
        rating = privacy.microaggregate(self.rating, self.person)
        columns, graded = 6, rating.nunique() > 2
        rows = math.ceil(self.drawn.shape[1] / columns)
        figure, grid = style.canvas(1.35 * rows + 0.3, rows, columns, sharey=True, squeeze=False)
        for axes, name in zip(grid.flat, self.drawn, strict=False):
            band = privacy.bands(self.drawn[name], self.person, most=6)
            bands = privacy.by_band(rating, band, self.person)
            if graded:
                axes.vlines(bands.index, bands["25%"], bands["75%"], color=style.PALE)
            axes.plot(bands.index, bands["mean"], "o-", color=style.PLAIN, markersize=3, lw=1)
            axes.set_title(_wrapped(name), size=6.5)
            axes.tick_params(labelsize=6)
            axes.locator_params(nbins=3)
            axes.margins(x=0.12)
        for axes in grid.flat[self.drawn.shape[1] :]:
            axes.remove()
        figure.supylabel(self.rating_label, size=10)
        bars = " and its middle half (grey)" if graded else ""
        caption = (
            f"The mean rating{bars}, in up to six bands of each feature. A band holds at least "
            f"{FEWEST_PEOPLE} people."
        )
        return self.figure("against_rating", figure, caption + self.narrowed)

    def linked(self, rows: bool = False) -> None:
        """Single rows are drawn only if `rows` asks for them, or the data are simulated."""
        shown = self.features[self.f.index[:LINKED]]
        name = self.rating_label + " " * (self.rating_label in shown)
        rows = rows or self.simulated
        x = pd.concat([self.rating.rename(name), shown], axis=1)
        display({"text/html": linked_views(x, self.person, rows)}, raw=True)
        self.say(
            "The last view places single answers by their ranks in two features."
            if rows
            else f"These views hold only counts. One from fewer than {FEWEST_PEOPLE} people is "
            "withheld, and shows as none. To draw single answers too, in a report that you will "
            "not share, call `chapter.linked(rows=True)` in the notebook."
        )

    def correlations(self) -> None:
        if self.drawn.shape[1] < 2:
            return self.say("There are no two features to show, so this does not apply.")
        matrix = privacy.correlations(self.drawn, self.person)
        figure, axes = style.canvas(min(7, 3 + 0.2 * len(matrix)))
        sns.heatmap(
            matrix, vmin=-1, vmax=1, cmap="vlag", square=True, xticklabels=True, yticklabels=True,
            cbar_kws={"label": "Pearson correlation", "shrink": 0.5}, ax=axes,
        )  # fmt: skip
        axes.tick_params(labelsize=7)
        blank = (
            f" A blank is undefined, or withheld as fewer than {FEWEST_PEOPLE} people have both."
        )
        caption = "Correlations between features." + blank * bool(matrix.isna().any(axis=None))
        self.figure("correlations", figure, caption + self.narrowed)
        twins = int(np.triu(matrix.abs() > 0.9, k=1).sum())
        return self.say(f"Near copies, with a correlation beyond 0.9: {count(twins, 'pair')}.")

    def f_test(self) -> None:
        if (top := self.f.head(15)).empty:
            return self.say(NOTHING)
        figure, axes = style.canvas(1 + 0.22 * len(top))
        sns.barplot(x=top.to_numpy(), y=top.index, orient="h", color=style.PLAIN, ax=axes)
        axes.set(xlabel="F statistic against the rating", ylabel="")
        self.figure("f_test", figure, "The features with the strongest linear link to the rating.")
        return self.say(f"The highest F belongs to {listed(top.index[:3])}.")


def f_test(x: pd.DataFrame, rating: pd.Series) -> pd.Series:
    """The F of a straight line through each feature's known values, highest first."""
    with np.errstate(divide="ignore", invalid="ignore"):
        explained = x.corrwith(rating) ** 2
    f = explained / (1 - explained).clip(lower=1e-12) * (x.count() - 2)
    return f.fillna(0).sort_values(ascending=False, kind="stable")


def _wrapped(name: str) -> str:
    lines = textwrap.wrap(name.replace("_", " "), 19)
    return "\n".join(lines if len(lines) <= 3 else [lines[0], "…", lines[-1]])
