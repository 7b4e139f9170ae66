"""Chapter 5: one model family's search and scores."""

import json

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from ennui.core.params import read_yaml
from ennui.core.study import NO_APPROACH
from ennui.plots import dots, style, words
from ennui.report.chapter import Chapter

APPROACH_LABELS = {number: f"{number}: {name}" for number, name in words.APPROACHES.items()}
APPROACH_LABELS[NO_APPROACH] = "its own features"


class Model(Chapter):
    def __init__(self, study: str, name: str) -> None:
        super().__init__(study, name)
        self.folder = self.study.search_folder(name)
        self.about = self.study.load_json(f"{self.folder}/about")
        self.winners = self._load("winners")
        self.protocols = words.protocols(self.study.params.shuffle, self.scores)
        self.approaches = sorted(self.winners["approach"].unique().tolist())
        self.own = self.scores.query("model == @name").fillna({"approach": NO_APPROACH})

    def _load(self, name: str) -> pd.DataFrame:
        return self.study.load(f"{self.folder}/{name}")

    def title(self) -> None:
        self.say(f"# {self.about['title']}")
        if estimator := self.about.get("estimator"):
            self.say(
                f"A challenger that was added to this study: {words.text(estimator)}. If it takes "
                "no missing values, they are imputed with the median of each fold's training rows, "
                "and the features are scaled there too, unless it is a Pipeline."
            )
            return
        lessons = read_yaml(self.study.root / "notebooks" / "models.yaml")
        kind = f"Paradigm: {self.about['paradigm']} learning."
        if self.about["challenger"]:
            kind = "A challenger: it is not in the thesis, and prepares the features for itself."
        self.say(f"{kind} {lessons.get(self.name, '')}")

    def _published(self, name: str) -> pd.DataFrame:
        """The thesis's rows for this model. A user's estimator may share a family's name."""
        table = self.published(name)
        return table[(table["model"] == self.name) & (not self.about["challenger"])]

    def chromosome(self) -> None:
        if not self.about["space"]:
            self.say("This model was given no space, so it has no genes and only one candidate.")
            return
        self.table(
            "chromosome", pd.DataFrame(self.about["space"].items(), columns=["gene", "values"])
        )

    def progress(self) -> None:
        progress = self._load("progress")
        figure, panels = style.canvas(2.8, 1, 2)
        searches = {
            f"F1, {self.protocols['thesis']}": progress["scope"] == "all",
            "inner AUC, mean over folds": progress["scope"].str.startswith("outer"),
        }
        for axes, (label, rows) in zip(panels, searches.items(), strict=True):
            for approach, search in progress[rows].groupby("approach"):
                means, colour = (
                    search.groupby("generation")[["best", "mean"]].mean(),
                    style.APPROACH_COLOURS[approach],
                )
                axes.plot(means["best"], ".-", color=colour, label=APPROACH_LABELS[approach])
                axes.plot(means["mean"], ":", color=colour)
            axes.set(xlabel="generation", ylabel=label)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        style.legend_above(figure, panels[0])
        self.figure("progress", figure, "Each generation's best score (solid) and mean (dotted).")
        self.say(self._effort())
        if (self.study.results / self.folder / "failures.parquet").exists():
            self.say(_failures(self._load("failures")))

    def _effort(self) -> str:
        total, tried = self.winners.sum(numeric_only=True), self.winners["candidates"]
        span = " to ".join(map(str, sorted({tried.min(), tried.max()})))
        sentences = [
            f"The {len(tried)} searches each tried {span} distinct "
            f"models, in {total['fits']:,.0f} fits. {total['unconverged']:,.0f} fits stopped at a "
            "cap on iterations."
        ]
        if total["unreached"]:
            sentences.append(
                f"In {total['unreached']:,.0f} predictions no label reached the row, which got the "
                "training share of positives."
            )
        if total["sample"]:
            sentences.append(
                "**To bound its cost, this model trained on a sample "
                f"of {self.winners['sample'].max():,} rows.** Every test row is scored."
            )
        return " ".join(sentences)

    def settings(self) -> None:
        table = pd.DataFrame(
            {
                "search": words.scope(w.scope),
                "approach": w.approach,
                "settings": _in_words(json.loads(w.settings)) or "as given",
                "inner score": w.inner_score,
            }
            for w in self.winners.itertuples()
        )
        self.table("settings", table.drop(columns=["approach"] * self.about["challenger"]))
        published = self._published("settings").query("not ignored")
        if self.like_thesis and not published.empty:
            self.say("The thesis published these winners, on its own data:")
            pairs = published["parameter"] + " " + published["value"].astype(str)
            by_approach = pairs.groupby([published["approach"], published["source"]]).agg(", ".join)
            self.table("published_settings", by_approach.reset_index(name="published settings"))

    def results(self) -> None:
        scores, own, labels = self.scores, self.own, [APPROACH_LABELS[a] for a in self.approaches]
        published = self._published("scores")
        figure, panels = style.canvas(1.6 + 0.6 * len(labels), 1, 2, sharey=True)
        for axes, metric in zip(panels, ("auc", "f1"), strict=True):
            dots.by_protocol(
                axes, own[own["metric"] == metric], "approach", self.approaches, self.protocols
            )
            dots.baselines(axes, scores[scores["metric"] == metric], self.protocols)
            axes.set(xlabel=dots.METRICS[metric], yticks=range(len(labels)), yticklabels=labels)
        f1 = published[published["metric"] == "f1"]
        if self.like_thesis and not f1.empty:
            label = "published, on the thesis's data"
            panels[1].plot(f1["value"], f1["approach"] - 1.27, "x", color=style.INK, label=label)
        style.legend_above(figure, panels[1], columns=3)
        self.figure("scores", figure, "Scores with their 95% intervals, beside the baselines.")

        table = own.pivot(index=["protocol", "approach"], columns="metric", values="value")
        table = table.loc[list(self.protocols), list(dots.METRICS)].rename(columns=dots.METRICS)
        table["constant"] = own.groupby(["protocol", "approach"]).apply(_constant)
        table = table.rename(index=self.protocols).rename_axis(columns=None).reset_index()
        self.table("scores", table.drop(columns="approach") if self.about["challenger"] else table)
        if not self.like_thesis or self.about["challenger"]:
            return
        if published.empty:
            self.say("The surviving pages of the thesis give no score for this model.")
        else:
            self.say("The thesis published these scores, on its own data:")
            table = published.drop(columns="model").astype({"approach": "Int64"})
            self.table("published_scores", table.rename(columns={"value": "published"}))

    def confusion(self) -> None:
        positive = self.study.load("folds")["positive"]
        predictions = self._load("predictions").join(positive, on="row")
        figure, grid = style.canvas(
            4.2, 2, len(self.approaches), sharex=True, sharey=True, squeeze=False
        )
        figure.set_figwidth(style.WIDTH * (1 + 2 * len(self.approaches)) / 7)
        for row, protocol in zip(grid, ("thesis", "new_people"), strict=True):
            shades = LinearSegmentedColormap.from_list(
                "", ["white", style.PROTOCOL_COLOURS[protocol]]
            )
            for axes, approach in zip(row, self.approaches, strict=True):
                rows = predictions[
                    (predictions["protocol"] == protocol) & (predictions["approach"] == approach)
                ]
                counts = (2 * rows["positive"] + rows["predicted"]).value_counts()
                matrix = counts.reindex(range(4), fill_value=0).to_numpy().reshape(2, 2)
                axes.imshow(matrix, cmap=shades, vmin=0, aspect="auto")
                for (answer, verdict), count in np.ndenumerate(matrix):
                    dark = protocol == "new_people" and count > 0.6 * matrix.max()
                    ink = "white" if dark else style.INK
                    axes.text(verdict, answer, count, ha="center", va="center", color=ink)
                axes.set_xticks([0, 1], ["negative", "positive"])
                axes.set_yticks([0, 1], ["negative", "positive"], rotation=90, va="center")
                axes.spines[:].set_visible(False)
                axes.set_title(APPROACH_LABELS[approach] if protocol == "thesis" else "", size=9)
                axes.set_ylabel(self.protocols[protocol] if axes is row[0] else "", weight="bold")
        figure.supxlabel("the model's verdict", size=10)
        figure.supylabel("the person's answer", size=10)
        self.figure("confusion", figure, "Confusion matrices. Every row is tested once.")

    def learning_curves(self) -> None:
        if not (self.study.results / self.folder / "losses.parquet").exists():
            return
        self.say(
            "## Learning curves\n\nIf the loss on test rows turns upward while the training loss "
            "still falls, the network has begun to learn its training rows by heart."
        )
        figure, panels = style.canvas(2.6, 1, 3, sharey=True)
        for axes, (approach, losses) in zip(
            panels, self._load("losses").groupby("approach"), strict=True
        ):
            colour = style.APPROACH_COLOURS[approach]
            axes.plot(losses["epoch"], losses["training"], color=colour)
            axes.plot(losses["epoch"], losses["held out"], "--", color=colour)
            axes.set(title=APPROACH_LABELS[approach], xlabel="epoch")
        panels[0].set_ylabel("binary cross-entropy")
        caption = "The winners' loss on the training (solid) and test rows (dashed) of one fold."
        self.figure("learning_curves", figure, caption)

    def conclusion(self) -> None:
        approach = (
            self.winners[self.winners["scope"].str.startswith("outer")]
            .groupby("approach")["inner_score"]
            .mean()
            .idxmax()
        )
        auc = self.own.query("metric == 'auc' and approach == @approach").set_index("protocol")
        best = (
            f"Approach {approach} did best on the inner folds. There this" if approach else "This"
        )
        self.say(
            f"{best} model has an AUC of "
            f"{words.interval(auc.loc['thesis'])} with {self.protocols['thesis']}, and of "
            f"{words.interval(auc.loc['new_people'])} on people it has never seen: "
            f"{words.against_chance(auc.loc['new_people'])}. Among so many models one can pass by "
            "luck, so the study's answer is that of the selected model, in the comparison."
        )


def _failures(failures: pd.DataFrame) -> str:
    """Only the kinds of error are named, since a message may quote a person's row."""
    refits = failures["refit"].sum()
    kinds = words.listed(failures["error"].str.partition(":")[0].unique())
    text = f"Over all searches, {words.count(len(failures) - refits, 'candidate')} failed."
    if refits:
        text += (
            f" **A winner could not be refitted in {words.count(refits, 'fold')}**, where every "
            "test row got the training share of positives."
        )
    return f"{text} Errors: {kinds}. The messages are in `failures.parquet`, among the results."


def _constant(scores: pd.DataFrame) -> str:
    """Whether one search's scores, or else its verdicts, are the same for every row."""
    by_metric = scores.set_index("metric")
    ranks, verdicts = by_metric.loc["auc"], by_metric.loc["f1"]
    flags = [words.constant(ranks, "scores ")]
    if verdicts["constant"] > ranks["constant"]:
        flags.append(words.constant(verdicts, "verdicts "))
    return "; ".join(filter(None, flags))


def _in_words(settings: dict[str, object]) -> str:
    return ", ".join(
        f"{name} ({_in_words(value)})" if isinstance(value, dict) else f"{name} {value}"
        for name, value in settings.items()
    )
