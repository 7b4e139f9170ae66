"""Chapter 6: every model, approach and protocol together."""

import pandas as pd

from ennui.core.params import Search
from ennui.core.study import GUESSES, NO_APPROACH, read_json
from ennui.plots import dots, style, words
from ennui.report import stored
from ennui.report.chapter import Chapter


class Comparison(Chapter):
    def __init__(self, study: str) -> None:
        super().__init__(study, "comparison")
        self.protocols = words.protocols(self.study.params.shuffle, self.scores)
        self.winners = self.study.load("selection/winners")

    def headline(self) -> None:
        self.say(words.headline(self.scores, self.protocols))
        if "known_people" not in self.protocols:
            self.say(f"Known people are left out. {words.NO_LATER_ANSWERS}")
        figure, axes = style.canvas(3.3)
        dots.ladder(axes, self.scores, self.protocols)
        style.legend_above(figure, axes)
        self.figure("headline", figure, "The same method, scored under each protocol.")
        sampled = self.winners[self.winners["sample"] > 0]
        for rows, names in sampled.groupby("sample")["model"].unique().items():
            self.say(
                f"To bound their cost, these trained on a sample of {rows:,} rows and were scored "
                f"on all: {words.listed(name.replace('_', ' ') for name in names)}."
            )

    def every_model(self, metric: str) -> None:
        figure = dots.every_model(self.scores, metric, self._ranking(), self.protocols)
        caption = (
            f"{dots.METRICS[metric]} with 95% intervals. Each panel repeats the selected model and "
            "the challengers."
        )
        self.figure(metric, figure, caption)

    def _ranking(self) -> list[str]:
        inner = (
            self.winners[self.winners["scope"].str.startswith("outer")]
            .groupby("model")["inner_score"]
            .mean()
        )
        return list(inner.sort_values(ascending=False, kind="stable").index)

    def gap(self) -> None:
        auc = self.scores.query("metric == 'auc' and model not in @GUESSES")
        wide = auc.pivot(index=["model", "approach"], columns="protocol", values="value")
        drop = wide["thesis"] - wide["new_people"]
        self.say(
            f"{(drop > 0).sum()} of the {len(drop)} pairs of model and approach score lower with "
            f"people held out than with {self.protocols['thesis']}. The median change in AUC is "
            f"{-drop.median():+.3f}."
        )

    def constants(self) -> None:
        rows = self.scores.query("metric == 'auc' and model not in @GUESSES and constant > 0")
        if rows.empty:
            return self.say("No model gave every row of a test fold the same score.")
        self.say("These gave every row of a test fold the same score, which is an AUC of 0.5:")
        table = rows[["model", "approach"]].assign(
            protocol=rows["protocol"].map(self.protocols), flag=rows.apply(words.constant, axis=1)
        )
        return self.table("constants", table.sort_values(["model", "approach"], kind="stable"))

    def against_always(self) -> None:
        f1 = self.scores.query("metric == 'f1' and protocol == 'thesis'")
        always = f1.loc[f1["model"] == "always_positive", "value"].item()
        searches = f1[~f1["model"].isin(GUESSES)]
        kind = (
            searches["approach"]
            .isna()
            .map({False: "by the thesis's models", True: "by challengers"})
        )
        counts = [
            f"{beats.sum()} of {len(beats)} searches {name}"
            for name, beats in (searches["value"] > always).groupby(kind, sort=False)
        ]
        ours = (
            f"Here, always answering positive has an F1 of {always:.3f}. With "
            f"{self.protocols['thesis']}, {' and '.join(counts)} beat it."
        )
        self.say(f"{ours} {self._published_against_always()}" if self.like_thesis else ours)

    def _published_against_always(self) -> str:
        counts = self.published("targets").set_index("binning").loc["two_intervals", "counts"]
        negative, positive = map(int, counts.split("/"))
        their_always = 2 * positive / (2 * positive + negative)
        theirs = self.published("scores").query("metric == 'f1'")["value"]
        return (
            "On the thesis's published counts it has "
            f"{their_always:.3f}, which {(theirs > their_always).sum()} of the {len(theirs)} "
            f"published F1 scores exceed; the highest is {theirs.max():.3f}. The page with the "
            "scores of the network, the thesis's best model, is not among those at hand."
        )

    def thesis_size(self) -> None:
        """The stored result of `benchmarks/thesis_size.py`, which is of the simulated cohort."""
        if not (self.simulated and self.like_thesis):
            return
        folder = self.study.reports / "thesis_size"
        stamp, scores = read_json(folder / "stamp.json"), stored.scores(folder)
        search = words.search_size(Search(**stamp["params"]["budget"]["search"]))
        self.say(
            "## At the thesis's own budget\n\nWould a longer search change the picture? This "
            f"stored run gave every search {search}, on the default simulated cohort, and tried "
            f"{stamp['distinct_models']:,} distinct models. `dvc repro` does not recompute it: it "
            f"comes from commit {stamp['commit']}, on data with SHA-256 "
            f"{stamp['data_sha256'][:12]}."
        )
        sources = {"this run": self.scores, "full budget": scores}
        f1 = {n: s.query("metric == 'f1' and protocol == 'thesis'") for n, s in sources.items()}
        flagged = {n: words.best_rows(s).query("constant > 0").index for n, s in f1.items()}
        f1["published"] = self.published("scores").query("metric == 'f1'")
        best = pd.DataFrame({name: s.groupby("model")["value"].max() for name, s in f1.items()})
        table = best.drop(GUESSES).dropna(subset="full budget")
        table = table.sort_values("full budget", ascending=False, kind="stable")
        flags = [", ".join(n for n in flagged if model in flagged[n]) for model in table.index]
        table = table.add_prefix("best F1, ").assign(**{"constant in a fold or more": flags})
        self.table("thesis_size", table.reset_index(names="model"))
        full, pick = best["full budget"], words.thesis_pick(scores).loc["f1"]
        self.say(
            "Each figure is a model's best over the three approaches; the published ones are on "
            f"the thesis's data. At the full budget the highest F1 of the thesis's models is "
            f"{pick['value']:.3f} ({words.model(pick)}), against {full['always_positive']:.3f} for "
            f"always answering positive and {full['person_mean']:.3f} for the person's own rate."
        )
        if scores["outdated"].any():
            self.say(stored.WEAK_BASE)

    def selected(self) -> None:
        picks = self.winners[self.winners["selected"]].sort_values("scope")
        table = pd.DataFrame(
            {
                "search": picks["scope"].map(words.scope),
                "model": picks["model"],
                "approach": picks["approach"].astype("Int64").replace(NO_APPROACH, pd.NA),
                "inner score": picks["inner_score"],
                "picked by": picks["picked_by"],
                "threshold": picks["threshold"],
            }
        )
        self.table("picks", table)

    def summary(self) -> None:
        rows = self.scores[self.scores["model"].isin(GUESSES)]
        table = words.intervals(rows, ["protocol", "model"], "metric")
        table = table.loc[
            list(self.protocols), ["auc", "auc_within_person", "balanced_accuracy", "f1"]
        ]
        table["picked"] = rows.groupby(["protocol", "model"])["picked"].first()
        table = table.rename(index=self.protocols, columns=dots.METRICS)
        self.table("summary", table.reset_index())
        auc = rows.query(
            "model == 'selected' and metric == 'auc' and protocol == 'new_people'"
        ).iloc[0]
        self.say(
            f"With people held out, {auc['folds']} of the {self.study.params.budget.folds.outer} "
            "folds hold both classes and count toward these means. Each class comes from at "
            f"least {auc['people']} people."
        )
