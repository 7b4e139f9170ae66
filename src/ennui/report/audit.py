"""Chapter 7: the verdict, and the evidence for it."""

import numpy as np
import pandas as pd

from ennui.core.study import NO_APPROACH
from ennui.data.table import FEWEST_PEOPLE
from ennui.plots import dots, style, words
from ennui.report import evidence, verdict
from ennui.report.chapter import Chapter

MOST_FEATURES = 12
SMALL_FOLD = f"a fold has fewer than {FEWEST_PEOPLE} people"


class Audit(Chapter):
    def __init__(self, study: str) -> None:
        super().__init__(study, "audit")
        self.audit = self.study.load_json("audit/audit")
        self.protocols = words.protocols(self.study.params.shuffle, self.scores)
        self.colour = style.PROTOCOL_COLOURS["new_people"]
        self.assigned = self.study.load("folds")
        self.small_folds = self.assigned.groupby("outer")["person"].nunique().min() < FEWEST_PEOPLE

    def _table(self, name: str) -> pd.DataFrame:
        return pd.DataFrame(self.audit[name]).fillna(np.nan).infer_objects()

    def _over_folds(self, name: str) -> tuple[pd.DataFrame, str]:
        """A table of means and ranges over the outer folds, and its figure's caption."""
        if self.small_folds:
            caption = f"The mean over the outer folds. The range is withheld: {SMALL_FOLD}."
            return self._table(name).assign(min=np.nan, max=np.nan), caption
        return self._table(name), "The mean and the range over the outer folds."

    def verdict(self) -> None:
        self.say(verdict.in_words(self.scores))
        if flagged := [
            found["check"].lower() for found in self.audit["checks"] if found["flagged"]
        ]:
            self.say(f"The checks below warn of: {'; '.join(flagged)}.")
        self.say(
            "A *yes* needs the whole 95% interval above 0.5, and a *no* needs it below "
            f"{verdict.USEFUL}. Anything else is too little data to tell."
        )

    def walk(self) -> None:
        if not self.audit["walk"]:
            return self.say(
                "None of the thesis's models was run, so there is nothing to walk from."
            )
        figure, axes = style.canvas(3.2)
        evidence.draw_walk(axes, self.audit, self.protocols)
        style.legend_above(figure, axes)
        self.figure("walk", figure, "Each row takes one more advantage away.")
        self.save("walk", self._table("walk"))
        return self.say(evidence.walk_in_words(self.audit, self.protocols))

    def known_people(self) -> None:
        rows = self.scores.query(
            "protocol == 'known_people' and model in ('selected', 'person_mean')"
        )
        if not rows.empty:
            table = words.intervals(rows, "model", "metric")
            table = table[["auc", "auc_within_person", "balanced_accuracy"]]
            self.table("known_people", table.rename(columns=dots.METRICS).reset_index())
        self.say(evidence.over_own_rate(self.audit))

    def own_answers(self) -> None:
        found = self._table("own_answers")
        if found.empty or found["value"].isna().all():
            return self.say(words.NO_LATER_ANSWERS)
        figure, axes = style.canvas(2.8)
        lines = {
            "both": ("model and own answers", self.colour),
            "alone": ("own answers alone", style.GREY),
        }
        dots.by_answers(axes, found, lines)
        axes.set_ylabel("AUC on their later answers")
        style.legend_above(figure, axes)
        people = found["people"].max()
        caption = f"The same later answers of {people} held-out people, with 95% intervals."
        self.figure("own_answers", figure, caption)
        self.save("own_answers", found)
        gains = found[found["guess"] == "gain"]
        helps = gains[gains["low"] > 0]
        shown = helps.iloc[0] if len(helps) else gains.iloc[-1]
        outcome = (
            "That is the fewest that clearly help"
            if len(helps)
            else "No number tried clearly helps"
        )
        return self.say(
            f"With {words.count(shown['answers'], 'own answer')}, the AUC changes by "
            f"{words.interval(shown)} from the model's alone. {outcome}."
        )

    def checks(self) -> None:
        table = evidence.checks(self.audit)
        self.save("checks", table)
        for check, result, finding, advice in table.to_numpy():
            todo = f" *What to do:* {advice}" if result == "beware" else ""
            self.say(f"**{check}: {result}.** {words.text(finding)}{todo}")

    def folds(self) -> None:
        people = self.assigned.filter(regex="^(person|outer|inner)").drop_duplicates()
        people = people.sort_values("person")
        names = {f"inner{n}": f"inner fold in {n + 1}" for n in range(people["outer"].max() + 1)}
        table = (people.set_index("person") + 1).astype("Int64").replace(0, pd.NA).reset_index()
        self.save("folds", table.rename(columns=names | {"outer": "outer fold"}))
        sizes = self.assigned.groupby("outer").agg(
            people=("person", "nunique"), answers=("person", "size"), positive=("positive", "sum")
        )
        if self.small_folds:  # the totals are known, so one row cannot be withheld alone
            sizes = sizes[["people"]]
            self.say(f"Each fold's answers and positives are withheld: {SMALL_FOLD}.")
        self.table("fold_sizes", sizes.set_axis(sizes.index + 1).reset_index(names="outer fold"))
        self.say(
            "[Every person's folds](../tables/audit/folds.csv) are published, under labels whose "
            "key stays with the private results."
        )

    def permutation(self) -> None:
        if test := self.audit["permutation"]:
            figure, axes = style.canvas(2.4)
            axes.hist(test["ridge_null"], bins=30, color=style.PALE, label="answers turned round")
            axes.axvline(test["ridge_auc"], color=self.colour, linewidth=2, label="true answers")
            axes.set(xlabel="the ridge model's AUC on held-out people", ylabel="permutations")
            style.legend_above(figure, axes)
            self.figure("permutation", figure, "The ridge model's score, and what the null gives.")
        self.say(evidence.permutation(self.audit))

    def differences(self) -> None:
        found = self._table("differences")
        found["approach"] = found["approach"].where(found["approach"] != NO_APPROACH)
        figure, axes = style.canvas(1 + 0.24 * len(found))
        axes.axvline(0, color=style.GREY, linewidth=1)
        dots.dots(axes, found, found.index, "new_people", "_")
        axes.set(yticks=found.index, yticklabels=found.apply(words.model, axis="columns"))
        axes.set(
            ylim=(len(found) - 0.5, -0.5), xlabel="AUC on new people, less the selected model's"
        )
        self.figure("differences", figure, "Paired differences with 95% intervals.")
        self.save("differences", found)
        self.say(
            f"Of {words.count(len(found), 'model')}, the interval lies below zero for "
            f"{(found['high'] < 0).sum()} and above it for {(found['low'] > 0).sum()}. One "
            "interval in twenty misses by chance."
        )

    def calibration(self) -> None:
        found, brier = self._table("calibration"), self.audit["brier"]
        figure, axes = style.canvas(3.2)
        axes.plot([0, 1], [0, 1], color=style.GREY, linewidth=1, label="a true probability")
        axes.errorbar(
            found["score"], found["rate"], 2 * found["error"], fmt="o-", color=self.colour,
            linewidth=1, label="the selected model",
        )  # fmt: skip
        axes.set(xlabel="mean score", ylabel="share of positive answers", ylim=(-0.02, 1.02))
        style.legend_above(figure, axes)
        caption = (
            "Held-out answers in groups by score, with two standard errors. A group of fewer than "
            f"{FEWEST_PEOPLE} people, or mostly of one, is joined to the next."
        )
        self.figure("calibration", figure, caption)
        self.save("calibration", found)
        better = brier["selected"] < brier["person_mean"]
        self.say(
            f"The mean squared error (Brier score) is {brier['selected']:.3f}, which is "
            f"{'' if better else 'no '}better than the {brier['person_mean']:.3f} of giving "
            "everyone the training rate."
        )

    def importance(self) -> None:
        found, caption = self._over_folds("importance")
        top = found.head(MOST_FEATURES)
        figure, axes = style.canvas(1 + 0.24 * len(top))
        axes.axvline(0, color=style.GREY, linewidth=1)
        axes.hlines(top.index, top["min"], top["max"], color=self.colour, linewidth=1)
        axes.plot(top["mean"], top.index, "o", color=self.colour)
        axes.set(yticks=top.index, yticklabels=top["feature"], ylim=(len(top) - 0.5, -0.5))
        axes.set_xlabel("fall in held-out AUC when the feature is scrambled")
        self.figure("importance", figure, caption)
        self.save("importance", found)
        always = self._table("importance").head(MOST_FEATURES).query("min > 0")["feature"]
        self.say(
            f"Scrambling lowers the AUC in every fold for {words.listed(always)}."
            if len(always)
            else "No feature matters in every fold."
        )

    def learning_curve(self) -> None:
        found, caption = self._over_folds("learning")
        figure, axes = style.canvas(2.8)
        axes.axhline(0.5, color=style.GREY, linewidth=1, label="guessing")
        axes.fill_between(
            found["people"], found["min"], found["max"], color=self.colour, alpha=0.12, lw=0
        )
        axes.plot(
            found["people"], found["mean"], "o-", color=self.colour, label="the selected model"
        )
        axes.set(xlabel="people in training", ylabel="AUC on new people", xlim=(0, None))
        style.legend_above(figure, axes)
        self.figure("learning_curve", figure, caption)
        self.save("learning_curve", found)
        half, whole = found.iloc[-2], found.iloc[-1]
        self.say(
            f"From {half['people']:.0f} to {whole['people']:.0f} people the AUC changes by "
            f"{whole['mean'] - half['mean']:+.3f}."
        )
