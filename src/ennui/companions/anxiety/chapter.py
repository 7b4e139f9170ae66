"""The chapter on markers of social anxiety."""

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from ennui.companions.anxiety.effects import LEVEL, MEDIUM
from ennui.companions.shared.chapter import CompanionChapter, where
from ennui.data.table import FEWEST_PEOPLE
from ennui.plots import dots, style, words


def _share(happened: pd.Series) -> str:
    low, high = binomtest(int(happened.sum()), len(happened)).proportion_ci()
    return f"{happened.mean():.0%} ({low:.0%} to {high:.0%})"


class Anxiety(CompanionChapter):
    key, title = "anxiety", "Markers of social anxiety"

    @property
    def effects(self) -> pd.DataFrame:
        found = where(self.scores, metric="cohens_d")
        marker = found["period"].str.replace("_", " ") + ", " + found["feature"].str.upper()
        groups = [
            f"SIAS ≤ {a:g} and ≥ {b:g}" for a, b in found[["sias_low", "sias_high"]].to_numpy()
        ]
        return found.assign(marker=marker, groups=groups)

    def answer(self) -> None:
        if self.simulated:
            null = where(self.load("studies"), effect=0)
            self.say(
                f"With no effect at all, **{_share(null['any in Table 2'] > 0)}** of {len(null)} "
                f"simulated studies of {self.params['simulation']['people']} people find a d of "
                f"0.5 or more in a table like the source's. A test that allows for all "
                f"comparisons claims a difference in {null['claimed'].mean():.0%}."
            )
        else:
            self.say(self._claims())

    def counts(self) -> None:
        counts = pd.Series({"people": self.about["people"]} | self.about["counts"])
        self.table(
            "counts",
            counts.rename(lambda n: n.replace("_", " "))
            .rename_axis("what")
            .reset_index(name="count"),
        )

    def differences(self) -> None:
        effects = self.effects
        order, parts = list(effects["marker"].unique()), effects.groupby("groups", sort=False)
        figure, grid = style.canvas(4.2, 1, len(parts), sharex=True, sharey=True, squeeze=False)
        for axes, (title, own) in zip(grid.flat, parts, strict=True):
            axes.axvspan(
                -MEDIUM, MEDIUM, color=style.PALE, alpha=0.4, lw=0, label="below a medium effect"
            )
            axes.axvline(0, color=style.GREY, linewidth=1)
            height, claimed = np.arange(len(own)), own["p_adjusted"] <= LEVEL
            dots.dots(axes, own, height, "thesis", "d, with its own 95% interval")
            axes.plot(
                own["value"][claimed],
                height[claimed],
                "*",
                color=style.INK,
                ms=9,
                label="holds, allowing for all",
            )
            axes.set(title=title, xlabel="d, high less low", ylim=(len(order) - 0.5, -0.5))
        grid.flat[0].set_yticks(range(len(order)), order)
        style.legend_above(figure, grid.flat[0])
        self.figure("differences", figure, "Cohen's d between the groups, for every marker.")
        sizes = effects.groupby("groups", sort=False)[["people_low", "people_high"]].max()
        groups = [f"{low:.0f} and {high:.0f} at {name}" for name, (low, high) in sizes.iterrows()]
        self.say(f"The low and the high group have at most this many people: {'; '.join(groups)}.")
        if effects["value"].isna().any():
            self.say(f"A d needs {FEWEST_PEOPLE} people in each group, and a marker that varies.")
        if self.simulated and self.params["simulation"]["effect"]:
            self.say(
                "In this cohort a difference was planted before outgoing calls, and nowhere else."
            )
        self.say(self._claims())

    def table_2(self) -> None:
        both = self.effects.merge(self.published())
        if len(both):
            both["d here"] = both.apply(words.interval, axis="columns")
            names = {"published": "d as published", "p_adjusted": "p, allowing for all"}
            columns = ["groups", "marker", "published", "d here", "p", "p_adjusted"]
            self.table("table_2", both[columns].rename(columns=names))

    def chance(self) -> None:
        rates = pd.DataFrame({"shuffles of these scores": self.about["shuffled"]})
        if not self.simulated:
            return self._rates(rates)
        studies = self.load("studies")
        null, planted = studies[studies["effect"] == 0], studies[studies["effect"] > 0]
        self._rates(rates.assign(**{"simulated studies with no effect": null[rates.index].mean()}))
        figure, axes = style.canvas(2.4)
        axes.hist(
            null["largest"], np.arange(0, 2, 0.1), color=style.PLAIN, label="studies with no effect"
        )
        largest = self.published()["published"].max()
        axes.axvline(
            largest,
            color=style.PROTOCOL_COLOURS["thesis"],
            label=f"the largest published, {largest:.2f}",
        )
        axes.set(xlabel="the largest size of d among Table 2's comparisons", ylabel="studies")
        style.legend_above(figure, axes)
        self.figure("chance", figure, "What chance alone gives in studies of this size.")
        medium = (self.published()["published"] >= MEDIUM).sum()
        self.say(
            f"Of the studies with no effect, {_share(null['largest'] >= largest)} reach the "
            f"largest published d, and {_share(null['medium in Table 2'] >= medium)} have {medium} "
            f"or more medium effects, as the published table does. The adjusted test claims "
            f"something in {_share(null['claimed'])}."
        )
        if len(planted):
            self.say(
                f"With the planted effect, d before outgoing calls averages "
                f"{planted['d before outgoing calls'].mean():.2f}, and the adjusted test finds it "
                f"in {planted['claimed before outgoing calls'].mean():.0%} of the studies."
            )
        return None

    def new_people(self) -> None:
        if (found := where(self.scores, model="logistic", metric="auc")).empty:
            return self.say("One of the groups is too small to fill the folds, or to publish.")
        auc = found.iloc[0]
        return self.say(
            f"A logistic regression on all markers tells SIAS of {auc['sias_high']:g} or more from "
            f"{auc['sias_low']:g} or less in held-out people with an AUC of "
            f"**{words.interval(auc)}**: {words.against_chance(auc)}."
        )

    def _rates(self, rates: pd.DataFrame) -> None:
        self.table("chance", rates.map("{:.0%}".format).reset_index(names="a d of 0.5 or more in"))

    def _claims(self) -> str:
        effects = self.effects.dropna(subset="value")
        held = effects.loc[effects["p_adjusted"] <= LEVEL, "marker"].unique()
        return (
            f"Of {len(effects)} comparisons, {(effects['value'].abs() >= MEDIUM).sum()} have a d "
            f"of 0.5 or more in size. Allowing for their number, a difference holds at 5% for "
            f"{'; '.join(held) or 'none'}."
        )
