"""The chapter on changes of emotion."""

import pandas as pd

from ennui.companions.shared.chapter import (
    PROTOCOLS,
    CompanionChapter,
    label,
    panels,
    signed,
    where,
)
from ennui.data.table import FEWEST_PEOPLE
from ennui.plots import style, words

FEATURES = {"sensors": "sensors alone", "with_context": "sensors and context labels"}
METRICS = ["accuracy", "precision", "recall", "f1", "auc", "average_precision"]
WITH_MOODS = 37  # people in the whole of ExtraSensory
BASELINE = "never_changes"


class Fdcn(CompanionChapter):
    key, title = "fdcn", "Changes of emotion"

    def answer(self) -> None:
        new, shuffled, told = (
            self.score(protocol=protocol, model="fdcn", features=features, metric="auc")
            for protocol, features in (
                ("new_people", "sensors"),
                ("thesis", "sensors"),
                ("new_people", "with_context"),
            )
        )
        forest = self.score(protocol="new_people", model="forest", features="sensors", metric="auc")
        self.say(
            f"From the sensors of people it has never seen, FDCN has an AUC of "
            f"**{words.interval(new)}**: {words.against_chance(new)}. A random forest has "
            f"{words.interval(forest)}. FDCN has {shuffled['value']:.2f} with rows shuffled, and "
            f"{told['value']:.2f} on new people if it gets their own context labels."
        )

    def states(self) -> None:
        moods = self.load("moods")
        named = moods.groupby("state")["mood"].agg(lambda m: ", ".join(m).lower().replace("_", " "))
        minutes = pd.Series(self.about["minutes"], dtype="Int64")
        table = minutes.to_frame("minutes").assign(moods=named)
        self.table("states", table.reset_index(names="state"))
        if minutes.isna().any():
            self.say(f"A state's minutes are withheld if under {FEWEST_PEOPLE} people reported it.")
        if len(lacking := moods[~moods["in_norms"]].fillna({"word": "nothing"})):
            pairs = words.listed(lacking["mood"] + " (" + lacking["word"] + ")")
            self.say(f"The norms lack {len(lacking)} moods. With what stands in for each: {pairs}.")

    def windows(self) -> None:
        about, fewest = self.about, self.params["windows"]["fewest_minutes"]
        subset = about["people_with_moods"] < WITH_MOODS and not self.simulated
        self.say(
            f"{about['people']} of the {about['people_with_moods']} people who reported a mood "
            f"have over {fewest:,} labelled minutes. They give {about['windows']:,} pairs of "
            f"windows with {about['features']} features, and the state changes in "
            f"{about['changes']}, or {about['changes'] / about['windows']:.1%}."
            + " These files are a subset of ExtraSensory: the paper had 18 such people."
            * subset
        )
        checks = self.load("checks")
        checks["flagged"] = checks["flagged"].map({True: "beware", False: "clear"})
        self.table("checks", checks.rename(columns={"flagged": "result"}))

    def ranking(self, metric: str) -> None:
        parts = {t: where(self.scores, metric=metric, features=f) for f, t in FEATURES.items()}
        figure = panels(parts, BASELINE, label(metric))
        self.figure(metric, figure, f"The {label(metric)} of every model for a change of state.")

    def differences(self) -> None:
        found = self.load("differences")
        self.paired("differences", found)
        context = where(found, model="fdcn_with_context").iloc[0]
        self.say(f"On held-out people the context labels change FDCN's AUC by {signed(context)}.")

    def every_metric(self) -> None:
        scores = self.scores[self.scores["metric"].isin(METRICS)]
        for protocol, name in PROTOCOLS.items():
            rows = where(scores, protocol=protocol).replace({"features": FEATURES})
            table = rows.pivot_table("value", ["features", "model"], "metric", sort=False)
            table = table[METRICS].round(3).rename(columns=label).rename(index=label, level=1)
            self.say(f"**{name.capitalize()}**")
            self.table(protocol, table.rename_axis(columns=None).reset_index())

    def curves(self) -> None:
        curves, rows = self.load("curves"), {"log_loss": "log loss", "rmse": "RMSE"}
        networks = curves["model"].unique()
        figure, grid = style.canvas(4, 2, len(networks), sharex=True, sharey="row")
        for column, model in zip(grid.T, networks, strict=True):
            column[0].set_title(label(model))
            column[1].set_xlabel("epoch")
            for axes, (metric, name) in zip(column, rows.items(), strict=True):
                own = where(curves, model=model, protocol="thesis")
                axes.plot(own["epoch"], own[metric], color=style.GREY, label="training rows")
                for protocol, tested in PROTOCOLS.items():
                    own, colour = (
                        where(curves, model=model, protocol=protocol),
                        style.PROTOCOL_COLOURS[protocol],
                    )
                    axes.plot(
                        own["epoch"], own[f"val_{metric}"], color=colour, label=f"test, {tested}"
                    )
                axes.set_ylabel(name)
                axes.label_outer()
        style.legend_above(figure, grid[0, 0])
        self.figure("curves", figure, "The networks on the sensors alone, as means over folds.")

    def times(self) -> None:
        times = self.load("times").query("model != @BASELINE")
        self.table("times", times.assign(model=times["model"].map(label)))
