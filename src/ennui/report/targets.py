"""Chapter 3: four ways to turn the rating into classes."""

import pandas as pd

from ennui.data.table import FEWEST_PEOPLE
from ennui.plots import style
from ennui.plots.words import BINNINGS, listed, positive_class
from ennui.report import privacy
from ennui.report.chapter import Chapter
from ennui.report.claims import majority_share

SETTINGS = ["kernel", "degree", "C", "gamma"]


class Targets(Chapter):
    def __init__(self, study: str) -> None:
        super().__init__(study, "targets")
        self.rows = self.study.load("table/rows")
        self.classes = self.study.load("targets/classes")
        self.fits = self.study.load("targets/grid")
        self.thesis = self.published("targets").set_index("binning")
        self.two_valued = self.study.load_json("table/about")["two_valued"]

    def binnings(self) -> None:
        if self.two_valued:
            return self.say("This rating has two values, which are its classes. Nothing is cut.")
        if not self.simulated:
            self.say(
                f"Each end of a class is a rating that {FEWEST_PEOPLE} people gave, or the mean of "
                f"the outermost {FEWEST_PEOPLE}. The range of a class of fewer people is withheld."
            )
        rows = [
            {
                "binning": BINNINGS[name],
                "ratings in each class": "; ".join(
                    map(self._range, classes.lowest, classes.highest)
                ),
                "answers": "/".join(classes["rows"].astype(str)),
            }
            for name, classes in self.classes.groupby("binning", sort=False)
        ]
        table = pd.DataFrame(rows)
        if self.like_thesis:
            self.say(
                "The last column is the thesis's own data. Its equal thirds (479 answers of 50 or "
                "more) contradict its equal halves (745), so the thirds here are computed."
            )
            table["published answers (section 3.3.5)"] = list(
                self.thesis.loc[[*BINNINGS], "counts"]
            )
        return self.table("binnings", table)

    def _range(self, lowest: float, highest: float) -> str:
        ratings = self.rows["rating"][self.rows["rating"].between(lowest, highest)]
        if not self.simulated:
            ratings = privacy.microaggregate(ratings, self.rows["person"]).dropna()
        return "withheld" if ratings.empty else f"{ratings.min():.3g} to {ratings.max():.3g}"

    def grid(self) -> None:
        if self.two_valued:
            self.say("With two values there are no binnings to compare.")
            return
        if skipped := [
            label for name, label in BINNINGS.items() if name not in set(self.fits["binning"])
        ]:
            self.say(f"The ratings do not fill the classes of {listed(skipped)}: not scored.")
        if self.fits.empty:
            return
        budget = self.study.params.budget
        self.say(
            f"Each binning is scored with {len(self.fits[SETTINGS].drop_duplicates())} settings "
            f"on {budget.targets.folds} folds, each training on at most {budget.quadratic_rows:,} "
            f"rows. {(~self.fits['converged']).sum():,} of the {len(self.fits):,} results come "
            "from a fit that stopped at its cap on iterations."
        )
        best = self._best()
        self.table("best", best.rename(index=BINNINGS).reset_index())
        self._draw(best)
        gain = best["accuracy"] - best["majority class"]
        self.say(
            f"The highest accuracy is {best['accuracy'].max():.3f}, with "
            f"{BINNINGS[best['accuracy'].idxmax()]}. The largest gain over always naming the "
            f"commonest class is {gain.max():+.3f}, with {BINNINGS[gain.idxmax()]}. From here on, "
            f"{positive_class(self.study)} is positive."
        )

    def _best(self) -> pd.DataFrame:
        means = (
            self.fits.groupby(["binning", *SETTINGS], sort=False)["accuracy"].mean().reset_index()
        )
        best = means.loc[means.groupby("binning", sort=False)["accuracy"].idxmax()].set_index(
            "binning"
        )
        best["degree"] = best["degree"].astype("Int64").where(best["kernel"] == "poly")
        best["gamma"] = best["gamma"].where(best["kernel"] != "linear")
        best["majority class"] = majority_share(self.classes, "rows")
        if not self.like_thesis:
            return best
        best["published (Table 3.6)"] = self.thesis["accuracy"]
        best["published majority class"] = majority_share(self.thesis.reset_index())
        return best

    def _draw(self, best: pd.DataFrame) -> None:
        sides = {"this study": ("accuracy", "majority class")}
        if self.like_thesis:
            theirs = ("published (Table 3.6)", "published majority class")
            sides["published, on the thesis's data"] = theirs
        figure, [panels] = style.canvas(2.6, 1, len(sides), sharex=True, sharey=True, squeeze=False)
        labels = [BINNINGS[name] for name in best.index]
        for axes, (title, (reached, guessed)) in zip(panels, sides.items(), strict=True):
            axes.hlines(labels, best[guessed], best[reached], color=style.PALE)
            axes.plot(
                best[guessed], labels, "D", color=style.INK, mfc="white", label="commonest class"
            )
            axes.plot(best[reached], labels, "o", color=style.PLAIN, label="best SVM of the grid")
            axes.set(title=title, xlabel="accuracy", ylim=(len(labels) - 0.5, -0.5))
        style.legend_above(figure, panels[0])
        self.figure("accuracy", figure, "What the best SVM adds to a guess, for each binning.")
