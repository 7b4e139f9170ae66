"""The chapter on the topology of voices and faces."""

import pandas as pd

from ennui.companions.shared.chapter import (
    PROTOCOLS,
    CompanionChapter,
    label,
    panels,
    signed,
    verdict,
    where,
)
from ennui.data.table import FEWEST_PEOPLE
from ennui.plots import dots, style, words

BASELINE, WITH_VIDEO = "commonest", "seven, with video"


class Topology(CompanionChapter):
    key, title = "topology", "Topology of voices and faces"

    def accuracy(self, model: str, protocol: str = "new_people") -> pd.Series:
        return self.score(emotions="seven", metric="accuracy", model=model, protocol=protocol)

    def answer(self) -> None:
        best, entropy, loops, guess = map(
            self.accuracy, ["selected", "entropy_knn", "bottleneck_knn", BASELINE]
        )
        added = where(self.load("differences"), model="mfcc_and_topology").iloc[0]
        self.say(
            f"On actors it has never heard, the selected model names one of seven emotions with an "
            f"accuracy of **{words.interval(best)}**, where guessing gives {guess['value']:.2f}. "
            f"k-NN has {entropy['value']:.2f} on entropies and {loops['value']:.2f} on bottleneck "
            f"distances. Adding topology to MFCCs changes their accuracy by {signed(added)}."
        )

    def files(self) -> None:
        about = self.about
        self.say(
            f"{about['clips_read']:,} clips by {about['people']} actors were read, and "
            f"{about['clips']:,} are used: {about['scored']['seven']:,} without the neutral ones. "
            f"There are {words.count(about['tracks'], 'labelled track')}. "
            f"Files left out: {about['files_left_out']}. "
            f"Tracks used without their untracked frames: {about['tracks_with_gaps']}."
        )
        if about["files_left_out"] or about["tracks_with_gaps"]:
            self.say(f"Names tell the actor, so they are only in {self._private('notes')}.")

    def _private(self, name: str) -> str:
        return f"`results/companions/{self.name}/features/{name}.parquet`"

    def embeddings(self) -> None:
        counts = self.load("embeddings")
        figure, pair = style.canvas(2.2, 1, 2)
        names = {"delay": "delay, in samples at 16 kHz", "dimension": "dimension"}
        for axes, (column, name) in zip(pair, names.items(), strict=True):
            clips = where(counts, parameter=column)
            axes.bar(clips["value"], clips["count"], color=style.PLAIN)
            axes.set(xlabel=name, ylabel="clips")
            axes.locator_params(integer=True)
        rare = f"A value that fewer than {FEWEST_PEOPLE} actors have is withheld."
        self.figure("embeddings", figure, f"The embedding that each clip chose. {rare}")

    def audio(self) -> None:
        parts = {
            f"{name} emotions": where(self.scores, metric="accuracy", emotions=name)
            for name in ("seven", "eight")
        }
        figure = panels(parts, BASELINE, "accuracy")
        self.figure("audio", figure, "Emotion from the voice. The eighth emotion is neutral.")
        self.grid("audio", parts["seven emotions"].replace(PROTOCOLS), ["model"], "protocol")

    def added(self) -> None:
        found = self.load("differences")
        self.paired("differences", found)
        helped = [
            label(row["less"])
            for _, row in found.iterrows()
            if "topology" in row["model"] and verdict(row) == "better"
        ]
        self.say(
            f"Topology adds to {words.listed(helped)}."
            if helped
            else "These data do not show that topology adds to either set of usual features."
        )

    def confusion(self) -> None:
        counts = self.load("confusion").set_index("emotion")
        figure, axes = style.canvas(3.6)
        shares = counts.div(counts.sum(axis=1), axis=0)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        for row, values in enumerate(shares.to_numpy()):
            for column, share in enumerate(values):
                colour = "white" if share > 0.5 else style.INK
                axes.text(column, row, f"{share:.0%}", ha="center", va="center", color=colour)
        axes.set_xticks(range(len(counts)), counts.columns)
        axes.set_yticks(range(len(counts)), counts.index)
        axes.set(xlabel="the selected model's answer", ylabel="the acted emotion")
        self.figure("confusion", figure, "Shares of each emotion's clips, with actors held out.")

    def video(self) -> None:
        if len(scores := where(self.scores, metric="accuracy", emotions=WITH_VIDEO)):
            figure = panels({"": scores}, BASELINE, "accuracy")
            self.figure("video", figure, "1-NN on each direction and on all, and the two fusions.")
        else:
            self.say(
                "**The video method has not been run on RAVDESS here**, since its landmark tracks "
                "were not among the data. Only the chapter on simulated faces has scores for it."
            )
        if count := self.about["unlabelled_tracks"]:
            self.say(
                f"Tracks with no emotion to predict: {count}. A signature is one person's face, so "
                f"theirs stay in {self._private('signatures')}."
            )

    def released(self) -> None:
        if not self.about["matrices"]:
            return self.say("Those files were not among these data, so they are not audited here.")
        self.say(f"> **Data:** {self.about['matrices_credit']}.")
        self.say(
            "A row that has a copy in training is its own nearest neighbour, so the scores are "
            "given three ways. The files do not say who each actor is, so none of the three holds "
            "actors out. This describes the files, and not how they came to be so."
        )
        for found in self.about["matrices"]:
            self.say(
                f"`{words.text(found['matrix'])}` has {found['rows']:,} rows, of which "
                f"{found['distinct']:,} are distinct. In a block of {found['block']} columns, "
                f"{found['distinct_in_block']:,} are. The audit's check of repeated rows says: "
                f"{found['finding']}"
            )
        scores = self.load("released")
        nearest = scores.query("model == 'nearest'")
        order = list(scores["protocol"].unique())
        figure, grid = style.canvas(
            2, 1, nearest["matrix"].nunique(), sharex=True, sharey=True, squeeze=False
        )
        for axes, (matrix, rows) in zip(grid.flat, nearest.groupby("matrix"), strict=True):
            for height, protocol in enumerate(["thesis", "new_people", "new_people"]):
                dots.dots(axes, where(rows, protocol=order[height]), [height], protocol, "_")
            guess = where(scores, matrix=matrix, model=BASELINE)["value"].iloc[-1]
            axes.axvline(guess, color=style.GREY, linewidth=1, label="guessing")
            axes.set(title=matrix, xlabel="accuracy of 1-NN", ylim=(2.5, -0.5))
        grid.flat[0].set_yticks(range(len(order)), order)
        style.legend_above(figure, grid.flat[0])
        self.figure("released", figure, "The released features, with and without their repeats.")
        return self.grid("released", scores, ["matrix", "model"], "protocol")

    def thesis(self) -> None:
        self.table("published", self.published())
