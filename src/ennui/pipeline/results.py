"""`ennui.load`: a study's results as DataFrames, and its winners as scikit-learn estimators."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ennui import models
from ennui.core.errors import InputError, suggest
from ennui.core.params import Params
from ennui.core.study import NO_APPROACH, Study, enclosing_study
from ennui.data.sources import read
from ennui.data.table import Reading, features
from ennui.evaluation.folds import Fold, Scope, assign, sample, scopes
from ennui.evaluation.scoring import answered, pick
from ennui.pipeline.stages.prepared import rows_for
from ennui.pipeline.stages.table import describe

if TYPE_CHECKING:
    from ennui.evaluation.verdict.findings import Findings

SELECTED = "selected"
KEYS = ["model", "approach", "scope"]  # which search a row is from


@dataclass(frozen=True)
class PreparedFold:
    """One fold as one model got it. Everything is indexed by the row's number in `rows`."""

    X_train: pd.DataFrame
    y_train: pd.Series
    X_test: pd.DataFrame
    y_test: pd.Series
    people_train: pd.Series  # a number for each row's person, which some challengers take
    people_test: pd.Series


@dataclass(frozen=True)
class ModelSearch:
    """One model's part of a study. For a challenger, which has no approach, `approach` is 0."""

    about: dict[str, Any]  # its `title`, its `space`, and whether it is a `challenger`
    progress: pd.DataFrame  # each generation's `best` and `mean` score
    winners: pd.DataFrame
    failures: pd.DataFrame  # the candidates that raised an error, if any did
    predictions: pd.DataFrame
    scores: pd.DataFrame


class StudyResults:
    """What a study has stored. Each table is read when it is first used, and none is changed."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._study = folder, Study(folder)

    def __repr__(self) -> str:
        return f"ennui.load({str(self.folder)!r})"

    @property
    def params(self) -> Params:
        return self._study.params

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The clean table: `person`, `time`, `rating` and the features."""
        rows = self.result("table/rows") if self._has("table") else self._reading.table
        return rows.rename_axis("row")

    @cached_property
    def features(self) -> pd.DataFrame:
        """`rows` without the person, the time and the rating."""
        return features(self.rows)

    @cached_property
    def about(self) -> dict[str, Any]:
        """How the table was read: its `scale`, `removals`, `encoded` and `derived` columns."""
        if self._has("table"):
            return self.facts("table/about")
        return json.loads(json.dumps(describe(self._reading, self.params.data)))

    @property
    def simulated(self) -> bool:
        return self.about["simulated"]

    @property
    def like_thesis(self) -> bool:
        """Whether the table is of the thesis's kind, so that its published numbers apply."""
        return self.about["boredomapp"]

    @cached_property
    def _reading(self) -> Reading:
        """The input, read here, so that the first chapters need no run."""
        return read(self.folder / self.params.data.path, self.params.data)

    @cached_property
    def folds(self) -> pd.DataFrame:
        """Each row's `person`, its class, and the fold that tests it in each way of splitting."""
        if self._has("folds.parquet"):
            return self.result("folds").rename_axis("row")
        params, rows = self.params, self.rows.rename_axis(None)
        return assign(rows, params.threshold, params.budget.folds, params.seed).rename_axis("row")

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """A row for each of the four questions, indexed by it, as `ennui.evaluate` gives."""
        return self.result("verdict/verdicts").set_index("question")

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Each feature's signed effect on the rating, within people and between them."""
        return self.result("verdict/effects")

    @cached_property
    def groups(self) -> pd.DataFrame:
        """Each group of features: its concordance `alone`, and the `loss` without it."""
        return self.result("verdict/groups")

    @cached_property
    def people(self) -> pd.DataFrame:
        """Each person's own concordance, under their label in `rows`. No report holds it."""
        return self.result("verdict/people").set_index("person")

    @cached_property
    def findings(self) -> "Findings":
        """All that the verdict found: also its own `scores`, `predictions`, `spread` and `plan`."""
        from ennui.pipeline.findings import load_findings  # which imports XGBoost

        with self._needing("verdict"):
            return load_findings(self._study)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """`scores.csv`: a row for each protocol, approach, model and metric."""
        with self._needing("reports/scores.csv"):
            return pd.read_csv(self._study.reports / "scores.csv", dtype={"approach": "Int64"})

    @cached_property
    def trials(self) -> pd.DataFrame:
        """Every candidate that a search tried, with its `settings` and its inner `score`."""
        return _tidy(pd.concat(self._of_each_search("trials")))

    @cached_property
    def winners(self) -> pd.DataFrame:
        """The best candidate of each search, and whether it was `selected` among the models."""
        return _tidy(self.result("selection/winners"))

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """Every test row's `score` from each model, the selected one and the baselines."""
        found = pd.concat(
            [*self._of_each_search("predictions"), self.result("selection/predictions")]
        )
        return _tidy(answered(found, self.result("folds")))

    def search(self, name: str) -> ModelSearch:
        """One model's searches, winners, predictions and scores.

        Example:
            >>> ennui.load("my-study").search("svm").winners
        """
        if name not in (known := list(self.params.all_models)):
            raise InputError(f"The study has no model {name!r}. {suggest(str(name), known)}")
        folder = self._study.search_folder(name)
        winners, failed = self.result(f"{folder}/winners"), self._has(f"{folder}/failures.parquet")
        return ModelSearch(
            self.facts(f"{folder}/about"),
            self.result(f"{folder}/progress"),
            winners.assign(settings=winners["settings"].map(json.loads)),
            self.result(f"{folder}/failures") if failed else pd.DataFrame(),
            answered(self.result(f"{folder}/predictions"), self.result("folds")),
            self.scores[self.scores["model"] == name].fillna({"approach": NO_APPROACH}),
        )

    def model(
        self,
        name: str = SELECTED,
        approach: int | None = None,
        *,
        protocol: str | None = None,
        fold: int | str | None = None,
    ) -> Any:
        """A search's winner, as an unfitted scikit-learn classifier.

        Args:
            name: A model of the study, or "selected" for the one that won among them.
            approach: 1, 2 or 3. By default, the one that did best in the search's own folds.
            protocol: "thesis" (the default), "thesis_unshuffled", "new_people" or "known_people".
            fold: A number from 0, or a name from `predictions` such as "outer2", which implies
                its protocol. It gives the seed, and under "new_people" the winner too, as each
                fold has a search of its own. By default, the protocol's first.

        Example:
            >>> svm = ennui.load("my-study").model("svm", approach=1)
        """
        scope, found = self._fold(protocol, fold)
        name, _, settings = self._winner(name, approach, scope)
        entry, seed = (
            (self.params.models | self.params.boosters)[name],
            found.seed(self.params.seed),
        )
        return models.build_estimator(name, entry, settings, seed, self.folder)

    def prepared(
        self,
        name: str = SELECTED,
        approach: int | None = None,
        *,
        protocol: str | None = None,
        fold: int | str | None = None,
    ) -> PreparedFold:
        """The rows that `model`, with the same arguments, was fitted and tested on.

        The features are as the approach prepared them. Where the study trained on a sample of
        the rows, these are that sample.

        Example:
            >>> study = ennui.load("my-study")
            >>> data = study.prepared("svm", approach=1, fold="outer0")
            >>> svm = study.model("svm", approach=1, fold="outer0").fit(data.X_train, data.y_train)
            >>> svm.predict_proba(data.X_test)[:, 1]
        """
        scope, found = self._fold(protocol, fold)
        name, approach, settings = self._winner(name, approach, scope)
        with self._needing(f"features of approach {approach}"):
            rows = rows_for(self._study, name, settings, approach, scope)
        split, names = (
            rows.split(found),
            list(rows.x) if rows.kept is None else rows.kept[found.name],
        )
        train = sample(found.train, rows.y, rows.most or len(found.train), split.seed)
        train, test = pd.Index(train, name="row"), pd.Index(found.test, name="row")
        return PreparedFold(
            # A copy would be ordered by column, and spectral clustering magnifies that rounding.
            pd.DataFrame(split.x_train, train, names, copy=False),
            pd.Series(split.y_train, train),
            pd.DataFrame(split.x_test, test, names, copy=False),
            pd.Series(rows.y[found.test], test),
            pd.Series(split.people_train, train),
            pd.Series(split.people_test, test),
        )

    def splits(self, protocol: str = "new_people") -> list[tuple[np.ndarray, np.ndarray]]:
        """A protocol's training and test rows, as scikit-learn's `cv` takes them.

        Example:
            >>> study = ennui.load("my-study")
            >>> for train, test in study.splits("new_people"):
            ...     print(study.rows["person"][test].nunique())
        """
        return [(fold.train, fold.test) for _, fold in self._folds_of(protocol)]

    @cached_property
    def _protocols(self) -> dict[str, list[tuple[Scope, Fold]]]:
        found: dict[str, list[tuple[Scope, Fold]]] = {}
        for scope in scopes(self.folds, self.params.shuffle):
            for protocol, folds in scope.tests.items():
                found.setdefault(protocol, []).extend((scope, fold) for fold in folds)
        return found

    def _folds_of(self, protocol: str) -> list[tuple[Scope, Fold]]:
        if protocol not in self._protocols:
            known = ", ".join(self._protocols)
            raise InputError(f"The study has no protocol {protocol!r}. It has {known}.")
        return self._protocols[protocol]

    def _fold(self, protocol: str | None, fold: int | str | None) -> tuple[Scope, Fold]:
        if protocol is None and isinstance(fold, str):
            folds = [each for own in self._protocols.values() for each in own]
        else:
            folds = self._folds_of(protocol or "thesis")
        for number, (scope, found) in enumerate(folds):
            if fold in (None, number, found.name):
                return scope, found
        names = ", ".join(found.name for _, found in folds)
        raise InputError(f"There is no fold {fold!r} among {names}.")

    def _winner(
        self, name: str, approach: int | None, scope: Scope
    ) -> tuple[str, int, dict[str, Any]]:
        winners = self.result("selection/winners").query("scope == @scope.name")
        known = [SELECTED, *self.params.all_models]
        if name not in known:
            raise InputError(f"The study has no model {name!r}. {suggest(str(name), known)}")
        own = winners[winners[SELECTED] if name == SELECTED else winners["model"] == name]
        if own.empty and name == SELECTED:
            raise InputError(
                "Under the thesis's protocols only its own models are selected, and none was run. "
                "Give protocol='new_people'."
            )
        if own.empty or not own["model"].isin(known).all():
            raise self._unfinished(f"winner of {name!r} for its params.yaml")
        if approach is not None and (own := own[own["approach"] == approach]).empty:
            raise InputError(
                f"{name!r} has no approach {approach!r} here. The thesis's models have 1, 2 and 3; "
                "for any other, and for 'selected', leave out `approach`."
            )
        best = pick(own, "scope", by="picked_by").iloc[0]
        return best["model"], int(best["approach"]), json.loads(best["settings"])

    def _of_each_search(self, table: str) -> list[pd.DataFrame]:
        return [
            self.result(f"{self._study.search_folder(m)}/{table}") for m in self.params.all_models
        ]

    def result(self, name: str) -> pd.DataFrame:
        """Any table that a stage stored in results/, such as "targets/grid"."""
        with self._needing(f"results/{name}.parquet"):
            return self._study.load(name)

    def facts(self, name: str) -> Any:
        """Any JSON file that a stage stored in results/, such as "audit/audit"."""
        with self._needing(f"results/{name}.json"):
            return self._study.load_json(name)

    def published(self, name: str) -> pd.DataFrame:
        """One of the thesis's own tables, from data/published/."""
        return pd.read_csv(self.folder / "data" / "published" / f"{name}.csv")

    def _has(self, name: str) -> bool:
        return (self._study.results / name).exists()

    @contextmanager
    def _needing(self, what: str) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise self._unfinished(what) from None

    def _unfinished(self, what: str) -> InputError:
        own = f"ennui run --out {quote(str(self.folder))}"
        command = "make" if self._study.is_repository else own
        return InputError(f"The study has no {what} yet. Run `{command}` to compute it.")


def _tidy(table: pd.DataFrame) -> pd.DataFrame:
    """The keys first, no approach as missing, like scores.csv, and settings as dictionaries."""
    table = table[[*KEYS, *table.columns.drop(KEYS)]].reset_index(drop=True)
    table["approach"] = table["approach"].astype("Int64").replace(NO_APPROACH, pd.NA)
    if "settings" in table:
        table["settings"] = table["settings"].map(json.loads)
    return table


def load(folder: str | PathLike[str] | None = None) -> StudyResults:
    """Open a study that `ennui run` made. Nothing is fitted or written.

    Args:
        folder: The study's folder, which holds its params.yaml. By default, the study that the
            working directory lies in.

    Returns:
        The study, with `verdicts`, `rows`, `folds`, `scores`, `trials`, `winners` and
        `predictions` as DataFrames, the rest of the verdict in `findings`, each winner from
        `model`, its data from `prepared`, and folds from `splits`.

    Raises:
        InputError: The folder is not a study. A result that has not been computed raises it
            when it is asked for, and names the command to run.

    Example:
        >>> study = ennui.load("my-study")
        >>> study.scores.query("protocol == 'new_people' and metric == 'auc'")
        >>> study.model("svm", approach=1)
    """
    root = enclosing_study() if folder is None else Path(folder).expanduser().absolute()
    if not (root / "params.yaml").is_file():
        raise InputError(
            f"{root} is not a study: it has no params.yaml. Make one with `ennui run --out DIR`."
        )
    return StudyResults(root)
