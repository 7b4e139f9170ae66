"""The chapter on the emotion-aware recommender."""

import pandas as pd

from ennui.report.companions.chapter import Companion, label, panels, signed, verdict, where
from ennui.report.page import style, words

PROTOCOLS = {"known_people": "later ratings", "new_people": "a new listener"}
OUTCOMES = {"better": "helps", "worse": "hurts", "no difference shown": "is not shown to help"}
VERBS = {"better": "beats", "worse": "loses to", "no difference shown": "is not shown to beat"}


class Recommender(Companion):
    key, title = "recommender", "Music for a mood"

    def answer(self) -> None:
        sentences = []
        for data in self.load("data")["data"]:
            bayes, hybrid, popular = (
                self.score(protocol="known_people", metric="auc", data=data, model=model)
                for model in ("bayes", "hybrid", "popularity")
            )
            sentences.append(
                f"On {'simulated ratings' if self.simulated else words.text(data)}, the source's "
                f"Naive Bayes has an AUC of **{words.interval(bayes)}**, popularity "
                f"{popular['value']:.2f} and our hybrid {words.interval(hybrid)}."
            )
        mood = where(self.load("differences"), model="bayes_and_mood", metric="auc")
        for _, gain in mood.iterrows():
            sentences.append(f"The mood filter changes the AUC by {signed(gain)}: {verdict(gain)}.")
        self.say(" ".join(sentences))

    def body(self) -> None:
        for note in self.about["unread"]:
            self.say(f"Left out: {words.text(note)}")
        if not self.has("courses"):
            return self.say("There was no usable recording among these data.")
        courses = self.load("courses").groupby("recording")
        figure, grid = style.canvas(3.8, 2, len(courses), sharex="col", sharey="row", squeeze=False)
        for (top, bottom), (name, own) in zip(grid.T, courses, strict=True):
            minutes = own["seconds"] / 60
            top.plot(minutes, own["stress_index"], color=style.INK)
            top.set(title=name, ylabel="stress index")
            for number, measure in enumerate(["valence", "arousal"], start=1):
                bottom.plot(
                    minutes, own[measure], color=style.APPROACH_COLOURS[number], label=measure
                )
            bottom.axhline(0, color=style.GREY, linewidth=1, label="the baseline")
            bottom.set(xlabel="minutes", ylabel="against the baseline", ylim=(-1, 1))
            for axes in (top, bottom):
                axes.label_outer()
        grid[0, 0].set_ylim(bottom=0)
        style.legend_above(figure, grid[1, 0])
        self.figure("body", figure, "Each point is the two minutes before it.")
        if credits := self.about["recordings_credit"]:
            self.say(f"> **Credit:** {words.text(credits)}.")
        for name, listed in self.load("lists").groupby("recording"):
            now = courses.get_group(name).iloc[-1]
            self.say(
                f"At the end of {words.text(name)} the mood is **{now['emotion']}**, with "
                f"{now['stress']} stress. A new listener gets {words.count(len(listed), 'track')}. "
                f"The reason for the first is: {listed['reason'].iloc[0]}."
            )
        return None

    def worked(self) -> None:
        table = self.load("worked").astype({"table": str})
        self.table(
            "worked",
            table.rename(columns={"chapter": "the source's way", "standard": "Laplace's"}),
            origin="Computed from the source's published example",
        )

    def data(self) -> None:
        table = self.load("data").set_index("data").T
        shown = table.map(lambda value: f"{value:.0%}" if 0 < value < 1 else f"{value:,.0f}")
        self.table("data", shown.rename_axis(columns=None).reset_index(names=""))

    def ranking(self, metric: str) -> None:
        parts = dict(list(where(self.scores, metric=metric).groupby("data")))
        figure = panels(parts, "random", f"{label(metric)} within a listener", PROTOCOLS)
        self.figure(metric, figure, "How well each method orders a listener's later ratings.")

    def differences(self) -> None:
        found = self.load("differences")
        cells = found.assign(difference=found.apply(signed, axis="columns"))
        table = cells.pivot_table(
            "difference", ["data", "model", "less"], "metric", "first", sort=False
        )
        table = table.rename(columns=label).rename_axis(columns=None).reset_index()
        self.table("differences", table.assign(**table[["model", "less"]].map(label)))
        for data, own in where(found, metric="auc").groupby("data"):
            self.say(f"**{words.text(data)}**, by AUC. {_in_words(own, self.params['cut'])}")


def _in_words(differences: pd.DataFrame, at: float) -> str:
    if differences["low"].isna().all():
        return "There are too few listeners for an interval."
    of = {(row["model"], row["less"]): verdict(row) for _, row in differences.iterrows()}
    cut = OUTCOMES[of["bayes", "bayes_median_cut"]]
    text = f"Against a cut at the median, the cut at {at:g} {cut}. "
    if ("bayes_and_mood", "bayes") in of:
        text += (
            f"The mood {OUTCOMES[of['bayes_and_mood', 'bayes']]} as a filter, and "
            f"{OUTCOMES[of['hybrid', 'hybrid_without_mood']]} in the hybrid. "
        )
    else:
        text += "These ratings have no mood from before the listening. "
    others = ["random", "popularity", "neighbours", "bayes"]
    for outcome, verb in VERBS.items():
        if names := [label(name) for name in others if of["hybrid", name] == outcome]:
            text += f"The hybrid {verb} {words.listed(names)}. "
    return text
