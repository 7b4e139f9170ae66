"""Chapter 4: what one approach does to the features."""

import numpy as np
import pandas as pd
import seaborn as sns

from ennui.data.table import FEWEST_PEOPLE, features
from ennui.evaluation.approaches.scaling import as_prepared
from ennui.plots import style
from ennui.plots.words import APPROACHES, count, listed
from ennui.report import privacy
from ennui.report.chapter import Chapter

MOST_DRAWN = 25


class Approach(Chapter):
    def __init__(self, study: str, number: int) -> None:
        super().__init__(study, f"approach_{number}")
        self.number, self.colour = number, style.APPROACH_COLOURS[number]
        rows = self.study.load("table/rows")
        self.x, self.person = features(rows), rows["person"]

    def title(self) -> None:
        self.say(f"# Approach {self.number}: {APPROACHES[self.number]}")

    def show(self) -> None:
        steps = {
            1: [self._squeezed],
            2: [self._outliers, self._regressors],
            3: [self._tuning, self._importance],
        }
        for step in steps[self.number]:
            step()

    def _load(self, name: str) -> pd.DataFrame:
        return self.study.load(f"approaches/{self.number}/{name}")

    def _bars(self, name: str, values: pd.Series, label: str, caption: str) -> None:
        values = values.head(MOST_DRAWN)
        figure, axes = style.canvas(1 + 0.2 * len(values))
        sns.barplot(x=values.to_numpy(), y=values.index, orient="h", color=self.colour, ax=axes)
        axes.set(xlabel=label, ylabel="")
        self.figure(name, figure, caption)
        self.save(name, values.rename_axis("feature").reset_index(name=label))

    def _withheld(self, names: pd.Index) -> None:
        if len(names):
            self.say(f"Withheld, as they rest on too few people: the numbers for {listed(names)}.")

    def _squeezed(self) -> None:
        gappy = self.x.loc[:, self.x.isna().any()]
        self.say(
            f"Every feature is kept. The missing code stands in {count(gappy.shape[1], 'feature')}."
        )
        # With the code known, the share of the true range would give the highest reading away.
        shown = gappy if self.simulated else privacy.top_code(gappy, self.person)
        self._withheld(gappy.columns.difference(shown.columns))
        code = self.study.params.approaches.missing_code
        known = as_prepared(shown, np.arange(len(shown)), code).where(shown.notna())
        left = (known.max() - known.min()).sort_values(kind="stable")
        if not left.empty:
            caption = "How much of the scaled range the real readings keep; the tightest first."
            if not self.simulated:
                caption += f" Each end is the mean of the outermost {FEWEST_PEOPLE} people."
            self._bars("squeezed", left, "share of the range from 0 to 1", caption)
            self.say(
                f"In {(left < 0.1).sum()} of them the readings keep less than a tenth of the "
                "range. A model that measures distances sees such a feature as present or absent."
            )

    def _outliers(self) -> None:
        clipped = self._load("all-changes").set_index("feature")["clipped"]
        clipped = clipped[clipped > 0].sort_values(ascending=False, kind="stable")
        self.say(
            f"### Outliers\n\nA value more than {self.study.params.approaches.fence:g} "
            "interquartile ranges outside the quartiles is moved to that fence, and no row is "
            f"dropped. That changes {count(clipped.sum(), 'value')} in "
            f"{count(len(clipped), 'feature')}."
        )
        rare = clipped.index.difference(privacy.publishable(self.x, self.person).columns)
        self._withheld(rare)
        if not (clipped := clipped.drop(rare)).empty:
            self._bars("outliers", clipped, "values clipped", "The features with most outliers.")

    def _regressors(self) -> None:
        trials, incomplete = self._load("all-regressors"), int(self.x.isna().any().sum())
        modelled = trials["feature"].nunique()
        self.say(
            f"### Missing values\n\nThere are gaps in {count(incomplete, 'feature')}. A regressor "
            f"fills {modelled} and the median {incomplete - modelled}. A regressor learns from at "
            f"most {self.study.params.budget.imputation.rows:,} rows, and its error (RMSE) is in "
            "the feature's own unit."
        )
        if trials.empty:
            return
        table = trials.pivot(index="feature", columns="regressor", values="rmse")
        if not self.simulated:
            personal = table.index[privacy.is_personal(self.x[table.index], self.person)]
            self._withheld(personal)
            table.loc[personal] = np.nan
        table = table.join(
            trials[trials["chosen"]].set_index("feature")["regressor"].rename("chosen")
        )
        published = self.published("imputation").pivot(
            index="feature", columns="regressor", values="rmse"
        )
        if self.like_thesis:
            table = table.join(published.add_prefix("published (Tables B.1-B.5) "))
        self.table("regressors", table.rename_axis(columns=None).reset_index())

    def _tuning(self) -> None:
        trials, published = self._load("all-trials"), self.published("selection")
        budget = self.study.params.budget.selection
        self.say(
            f"### Tuning XGBoost\n\nIn each of {len(trials)} folds of rows, {budget.candidates} "
            f"settings of up to {budget.rounds:,} rounds compete on inner folds. The winner is "
            "then scored on the fold's own test rows. Both scores are F1."
        )
        table = trials.assign(fold=trials.index + 1)
        self.table("tuning", table.rename(columns=lambda name: name.replace("_", " ")))
        span = (
            f"The outer scores run from {trials['outer'].min():.2f} to {trials['outer'].max():.2f}."
        )
        theirs = (
            f" The published ones (Tables B.6-B.15) run from {published['outer'].min():.2f} to "
            f"{published['outer'].max():.2f}, on the thesis's own data."
        )
        self.say(span + theirs * self.like_thesis)

    def _importance(self) -> None:
        overall = self._load("all-features").drop_duplicates("feature").set_index("feature")
        overall = overall.sort_values("importance", ascending=False, kind="stable")
        shared = overall.index.isin(privacy.publishable(self.x, self.person).columns)
        overall["importance"] = overall["importance"].where(shared)
        self.say(
            f"### The features that are kept\n\nOn all rows, {overall['kept'].sum()} of the "
            f"{len(overall)} features are kept, led by {listed(overall.index[:3])}. Gain favours "
            "features with many distinct values, and rewards whatever tells people apart."
            + f" The gain is withheld for features of under {FEWEST_PEOPLE} people."
            * (not all(shared))
        )
        caption = "The most important features, averaged over the folds of rows."
        if len(gains := overall["importance"].dropna()):
            self._bars("importance", gains, "share of XGBoost's total gain", caption)

        names = [f"outer{number}" for number in range(self.study.params.budget.folds.outer)]
        kept = pd.concat(self._load(f"{n}-features").set_index("fold").loc[[n]] for n in names)
        times = kept.groupby("feature")["kept"].sum()
        self.say(
            f"With people held out, each of {len(names)} training sets chooses for itself. "
            f"{(times == len(names)).sum()} features are kept by all of them, and "
            f"{(times > 0).sum()} by at least one."
        )
        table = overall[["importance", "kept"]].assign(**{"training sets that keep it": times})
        table = table[table["kept"] | (times.reindex(table.index) > 0)].reset_index()
        self.table("features", table.rename(columns={"kept": "kept on all rows"}))
