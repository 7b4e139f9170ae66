"""The chapter on the emotion-aware recommender."""

import pandas as pd

from ennui.companions.shared.chapter import CompanionChapter, label, panels, signed, verdict, where
from ennui.plots import style, words

PROTOCOLS = {"known_people": "a known listener", "new_people": "a new listener"}
OUTCOMES = {"better": "helps", "worse": "hurts", "no difference shown": "is not shown to help"}
VERBS = {"better": "beats", "worse": "loses to", "no difference shown": "is not shown to beat"}


class Recommender(CompanionChapter):
    key, title = "recommender", "Music for a mood"

    def answer(self) -> None:
        sentences, facts = [], self.load("data")
        for data in facts["data"]:
            bayes, hybrid, popular = (
                self.score(protocol="known_people", metric="auc", data=data, model=model)
                for model in ("bayes", "hybrid", "popularity")
            )
            sentences.append(
                f"On {'simulated ratings' if self.simulated else words.text(data)}, the source's "
                f"Naive Bayes has an AUC of **{words.interval(bayes)}**, popularity "
                f"{popular['value']:.2f} and our hybrid {words.interval(hybrid)}."
            )
            if shuffled := where(facts, data=data)["listeners split at random"].item():
                sentences.append(
                    f"For {words.count(shuffled, 'listener')} with ratings that have no time, the "
                    "test is on a random third, and not on later ratings."
                )
        mood = where(self.load("differences"), model="bayes_and_mood", metric="auc")
        for _, gain in mood.iterrows():
            sentences.append(f"The mood filter changes the AUC by {signed(gain)}: {verdict(gain)}.")
        self.say(" ".join(sentences))

    def body(self) -> None:
        if self.simulated:
            return self._course()
        self.say(
            f"Recordings taken through to a list: {self.about['recordings']}. Left out: "
            f"{self.about['recordings_left_out']}. Each is one person's own, so its name, readings "
            f"and list stay in `results/companions/{self.name}/examples/`. The chapter on "
            "simulated data draws a simulated recording."
        )
        if credits := self.about["recordings_credit"]:
            self.say(f"> **Credit:** {words.text(credits)}.")
        return None

    def _course(self) -> None:
        course, listed = self.load("courses"), self.load("lists")
        figure, (top, bottom) = style.canvas(3.8, 2, 1, sharex=True)
        minutes, now = course["seconds"] / 60, course.iloc[-1]
        top.plot(minutes, course["stress_index"], color=style.INK)
        top.set(ylabel="stress index", ylim=(0, None))
        for number, measure in enumerate(["valence", "arousal"], start=1):
            colour = style.APPROACH_COLOURS[number]
            bottom.plot(minutes, course[measure], color=colour, label=measure)
        bottom.axhline(0, color=style.GREY, linewidth=1, label="the baseline")
        bottom.set(xlabel="minutes", ylabel="against the baseline", ylim=(-1, 1))
        style.legend_above(figure, bottom)
        caption = "A simulated recording, of nobody. Each point is the two minutes before it."
        self.figure("body", figure, caption)
        self.say(
            f"At its end the mood is **{now['emotion']}**, with {now['stress']} stress. A new "
            f"listener gets {words.count(len(listed), 'track')}. The reason for the first is: "
            f"{listed['reason'].iloc[0]}."
        )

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
        shown = shown.mask(table.isna(), "withheld")
        self.table("data", shown.rename_axis(columns=None).reset_index(names=""))

    def ranking(self, metric: str) -> None:
        parts = dict(list(where(self.scores, metric=metric).groupby("data")))
        figure = panels(parts, "random", f"{label(metric)} within a listener", PROTOCOLS)
        self.figure(metric, figure, "How well each method orders a listener's held-out ratings.")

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
