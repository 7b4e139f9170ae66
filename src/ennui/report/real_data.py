"""The chapter on public data sets, drawn from their committed aggregate results."""

import pandas as pd

from ennui.core.params import Search
from ennui.core.study import GUESSES, read_json
from ennui.plots import dots, style, words
from ennui.report import evidence, stored, verdict
from ennui.report.chapter import Chapter
from ennui.report.claims import Results, ledger

OUTDATED = (
    f"**Limits of the stored results.** {stored.WEAK_BASE} A model is flagged as constant only "
    "where it is so in every fold. In the audit's figures, the two middle steps that start from "
    "rows in order use settings that were tuned on shuffled folds, which hold their test rows, so "
    "they may flatter."
)


class RealData(Chapter):
    simulated = False

    def __init__(self, study: str) -> None:
        super().__init__(study, "real_data")
        folders = sorted(path.parent for path in self.study.reports.glob("real_data/*/stamp.json"))
        self.studies = [
            (read_json(folder / "stamp.json"), stored.scores(folder)) for folder in folders
        ]
        self.folders = {s["title"]: f for f, (s, _) in zip(folders, self.studies, strict=True)}

    def sources(self) -> None:
        columns = ["title", "rows", "people", "features", "positives", "people_with_positives"]
        table = pd.DataFrame([stamp for stamp, _ in self.studies], columns=columns)
        self.table("sources", table.rename(columns=lambda name: name.replace("_", " ")))
        for credit in dict.fromkeys(stamp["credit"] for stamp, _ in self.studies):
            self.say(f"> **Data:** {words.text(credit)}.")
        if any(scores["outdated"].any() for _, scores in self.studies):
            self.say(OUTDATED)

    def headline(self) -> None:
        count = len(self.studies)
        figure, grid = style.canvas(0.7 + 2.3 * count, count, 1, sharex=True, squeeze=False)
        for axes, (stamp, scores) in zip(grid.flat, self.studies, strict=True):
            dots.ladder(axes, scores, words.protocols(True, scores))
            people = f"{stamp['people']} people, {stamp['people_with_positives']} ever positive"
            axes.set_title(f"{stamp['title']}: {people}", loc="left", weight="bold")
            axes.label_outer()
        style.legend_above(figure, grid.flat[0])
        credits = "; ".join(dict.fromkeys(s["credit"].split(", doi")[0] for s, _ in self.studies))
        figure.text(0.5, 0, f"Data: {credits}", ha="center", va="top", size=7, color=style.GREY)
        self.figure("headline", figure, "The thesis's method on real data, under each protocol.")
        for stamp, scores in self.studies:
            self.say(f"{words.text(stamp['title'])}. {words.headline(scores, words.PROTOCOLS)}")

    def summary(self) -> None:
        """The selected model and the baselines."""
        scores = pd.concat(scores.assign(study=stamp["title"]) for stamp, scores in self.studies)
        for metric in ("auc", "auc_within_person", "f1"):
            rows = scores[scores["model"].isin(GUESSES) & (scores["metric"] == metric)]
            table = words.intervals(rows, ["study", "model"], "protocol")
            table = table[list(words.protocols(True, scores))].rename(columns=words.PROTOCOLS)
            self.say(f"**{dots.METRICS[metric]}**")
            self.table(metric, table.reset_index())

    def audit(self) -> None:
        for number, (stamp, scores) in enumerate(self.studies, start=1):
            self.say(f"### {words.text(stamp['title'])}")
            audit = read_json(self.folders[stamp["title"]] / "audit.json")
            self.say(verdict.in_words(scores))
            figure, axes = style.canvas(2.8)
            evidence.draw_walk(axes, audit, words.PROTOCOLS)
            style.legend_above(figure, axes)
            self.figure(
                f"walk_{number}", figure, f"{stamp['title']}: one advantage less in each row."
            )
            self.say(evidence.walk_in_words(audit, words.PROTOCOLS))
            self.say(f"{evidence.over_own_rate(audit)} {evidence.permutation(audit)}")
            self.table(f"checks_{number}", evidence.checks(audit))

    def claims(self) -> None:
        ours = {
            f"ours: {title}": Results(stored.scores(f), pd.read_csv(f / "binnings.csv"))
            for title, f in self.folders.items()
        }
        simulated = stored.scores(self.study.reports / "thesis_size")
        ours["ours: simulated, no evidence"] = Results(simulated, None)
        table = ledger(Results(self.published("scores"), self.published("targets")), ours)
        self.save("claims", table)
        for _, claim in table.iterrows():
            numbers = claim.iloc[2:-1][lambda cells: cells != ""]
            self.say(
                f"**{claim['claim']}** ({claim['where']}). Can it be checked? {claim.iloc[-1]}\n\n"
                + "\n".join(f"- {words.text(name)}: {text}" for name, text in numbers.items())
            )

    def every_model(self) -> None:
        for number, (stamp, scores) in enumerate(self.studies, start=1):
            order = sorted(set(scores["model"]) - set(GUESSES))
            figure = dots.every_model(scores, "auc", order, words.protocols(True, scores))
            self.figure(f"models_{number}", figure, f"{stamp['title']}: AUC with 95% intervals.")

    def stamps(self) -> None:
        rows = [
            {
                "study": stamp["title"],
                "each search": words.search_size(Search(**stamp["params"]["budget"]["search"])),
                "trained on a sample": ", ".join(stamp["subsampled"]),
                "rows in that sample": stamp["params"]["budget"]["quadratic_rows"]
                if stamp["subsampled"]
                else "",
                "selected, all rows": stamp["selected"]["all"],
                "commit": stamp["commit"],
                "data SHA-256": stamp["data_sha256"][:12],
            }
            for stamp, _ in self.studies
        ]
        self.table("stamps", pd.DataFrame(rows))
