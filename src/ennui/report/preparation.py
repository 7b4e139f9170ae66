"""Chapter 2: what was removed, what was derived, and the scaling."""

import textwrap

import numpy as np
import pandas as pd
import seaborn as sns

from ennui.data.table import FEWEST_PEOPLE, features
from ennui.evaluation.approaches.scaling import as_prepared
from ennui.plots import style
from ennui.plots.words import text
from ennui.report import privacy
from ennui.report.chapter import Chapter

GROUPED = f"A bar holds at least {FEWEST_PEOPLE} people, and rarer readings are pooled or withheld."


class Preparation(Chapter):
    def __init__(self, study: str) -> None:
        super().__init__(study, "preparation")
        self.rows = self.study.load("table/rows")
        self.x, self.person = features(self.rows), self.rows["person"]
        # A scaled reading beside an unscaled one would give the extremes away.
        shown = self.x if self.simulated else privacy.top_code(self.x, self.person)
        code = self.study.params.approaches.missing_code
        self.scaled = as_prepared(shown, np.arange(len(shown)), code)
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
        if not (names := self.about["derived"]):
            return self._encoded()
        self.say(
            "The thesis adds four: the seconds from the start of measuring to the answer, the "
            "battery spent in that time, a count of sensors (here, of those that the phone "
            "lacks), and whether it is the weekend."
        )
        figure, grid = style.canvas(2.2, 1, len(names), squeeze=False)
        for axes, name in zip(grid.flat, names, strict=True):
            common = privacy.middle(self.rows[name], self.person)
            whole = common.nunique() < 20
            sns.histplot(x=common, bins=20, discrete=whole, color=style.PLAIN, ax=axes)
            axes.set(xlabel=name.replace("_", " "), ylabel="")
        grid.flat[0].set_ylabel("answers")
        caption = f"The derived features, without the outermost 5% at each end. {GROUPED}"
        return self.figure("derived", figure, caption)

    def _encoded(self) -> None:
        if not self.about["encoded"]:
            return self.say("Every feature of this table is used as it was given.")
        self.say(
            "A model takes numbers. A category becomes a flag for each common value, a date "
            "becomes its weekday and hour, and a time of day becomes hours."
        )
        table = pd.DataFrame(self.about["encoded"].items(), columns=["column", "holds"])
        return self.table("encoded", table)

    def scaling(self) -> None:
        self.say(f"The prepared table has {len(self.x):,} rows and {self.x.shape[1]} features.")
        if self.simulated:
            self.say("The simulator was built to resemble the published columns.")
            matrix = self.scaled.describe().T.drop(columns=["min", "max"])
        else:
            self.say(
                "An extreme is one person's own reading. So for this page alone, each end of a "
                f"range is the mean of the outermost {FEWEST_PEOPLE} people. {privacy.EMPTY_CELLS}"
            )
            matrix = privacy.describe(self.scaled, self.person, [0.25, 0.5, 0.75])
        matrix = matrix.reindex(self.x.columns).drop(columns="count").round(2)
        published = self.published("features").set_index("feature")[["mean", "std"]]
        if self.like_thesis:
            matrix = matrix.join(published.add_prefix("published (Table 3.5) "))
        self.table("scaled", matrix.reset_index(names="feature"))

    def missing_code(self) -> None:
        missing = self.x[self.scaled.columns].isna()
        lacking = privacy.count_people(missing.where(missing), self.person)
        gaps = missing.mean()[lacking >= FEWEST_PEOPLE]
        if gaps.empty:
            return self.say(
                f"To show this, a feature needs readings from {FEWEST_PEOPLE} people and gaps from "
                f"{FEWEST_PEOPLE}. This table has none."
            )
        name = (gaps - 0.5).abs().idxmin()
        figure, (before, after) = style.canvas(2.4, 1, 2)
        measured = privacy.middle(self.rows[name], self.person)
        scaled = privacy.microaggregate(self.scaled[name], self.person).dropna()
        sns.histplot(x=measured, bins=20, color=style.PLAIN, ax=before)
        sns.histplot(x=scaled, bins=40, color=style.APPROACH_COLOURS[1], ax=after)
        code = self.study.params.approaches.missing_code
        before.set(xlabel="as measured", ylabel="answers")
        after.set(xlabel=f"scaled, with {code:g} for a missing value", ylabel="")
        figure.suptitle(textwrap.shorten(name, 90), size=10)
        caption = "One feature before scaling, without its outermost 5% at each end, and after."
        self.figure("missing_code", figure, f"{caption} {GROUPED}")
        known = self.scaled.loc[self.rows[name].notna(), name]
        return self.say(
            f"The feature {text(name)} is missing in {gaps[name]:.0%} of the rows. After scaling, "
            f"its real readings lie within {known.max() - known.min():.1%} of the range."
        )
