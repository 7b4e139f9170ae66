"""Chapter 2: what was removed, what was derived, and the scaling."""

import pandas as pd
import seaborn as sns

from ennui.report.page import style
from ennui.report.page.chapter import Chapter
from ennui.report.page.words import text


class Preparation(Chapter):
    def __init__(self, study: str) -> None:
        super().__init__(study, "preparation")
        self.rows = self.study.load("table/rows")
        self.scaled = self.study.load("approaches/1/all")
        self.about = self.study.load_json("table/about")

    def removed(self, kind: str) -> None:
        """`kind` is "value", "entry" or "column"."""
        removals = pd.DataFrame(
            self.about["removals"], columns=["kind", "column", "reason", "count"]
        )
        found = removals[removals["kind"] == kind].drop(columns="kind")
        if found.empty:
            return self.say(f"No {kind} had to be removed.")
        total = f"{found['count'].sum():,}"
        sentence, unused = {
            "value": (f"Values treated as missing: {total}.", []),
            "entry": (
                f"Entries removed: {total}. The table keeps {len(self.rows):,} rows.",
                ["column"],
            ),
            "column": (f"Columns left out: {total}.", ["count"]),
        }[kind]
        self.say(sentence)
        return self.table(f"removed_{kind}", found.drop(columns=unused))

    def derived(self) -> None:
        names = self.about["derived"]
        if not names:
            return self.say("These need the fields of a BoredomApp export, so this table has none.")
        figure, grid = style.canvas(2.2, 1, len(names), squeeze=False)
        for axes, name in zip(grid.flat, names, strict=True):
            values = self.rows[name].dropna()
            common = values[values.between(*values.quantile([0.01, 0.99]))]
            whole = common.nunique() < 20
            sns.histplot(x=common, bins=20, discrete=whole, color=style.PLAIN, ax=axes)
            axes.set(xlabel=name.replace("_", " "), ylabel="")
        grid.flat[0].set_ylabel("answers")
        caption = "The derived features, without the outermost 1% at each end."
        return self.figure("derived", figure, caption)

    def scaling(self) -> None:
        self.say(
            f"The prepared table has {len(self.scaled):,} rows and {self.scaled.shape[1]} features."
        )
        if self.simulated:
            self.say("The simulator was built to resemble the published columns.")
        matrix = self.scaled.describe().T[["mean", "std", "25%", "50%", "75%"]].round(2)
        published = self.published("features").set_index("feature")[["mean", "std"]]
        if self.about["derived"]:
            matrix = matrix.join(published.add_prefix("published (Table 3.5) "))
        self.table("scaled", matrix.reset_index(names="feature"))

    def missing_code(self) -> None:
        gaps = self.rows[self.scaled.columns].isna().mean()
        if not gaps.any():
            return self.say("No value is missing in this table, so this does not arise.")
        name = (gaps[gaps > 0] - 0.5).abs().idxmin()
        figure, (before, after) = style.canvas(2.4, 1, 2)
        sns.histplot(x=self.rows[name], bins=40, color=style.PLAIN, ax=before)
        sns.histplot(x=self.scaled[name], bins=40, color=style.APPROACH_COLOURS[1], ax=after)
        code = self.study.params.approaches.missing_code
        before.set(xlabel="as measured", ylabel="answers")
        after.set(xlabel=f"scaled, with {code:g} for a missing value", ylabel="")
        self.figure("missing_code", figure, f"The feature {name}, before and after scaling.")
        known = self.scaled.loc[self.rows[name].notna(), name]
        return self.say(
            f"{text(name)} is missing in {gaps[name]:.0%} of the rows. After scaling, all of its "
            f"real readings lie within {known.max() - known.min():.1%} of the range."
        )
