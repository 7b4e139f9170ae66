"""Who is trained on and who is tested, under each protocol."""

import warnings
import zlib
from dataclasses import dataclass, replace
from itertools import pairwise
from math import ceil
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from ennui.core.errors import InputError
from ennui.core.params import Folds

UNUSED, EARLIER, LATER = -1, 0, 1
FEWEST_ROWS = 20  # that an optional fold must have to train on
INNER_FOLDS = 3  # inside a fold of rows
KNOWN_SHARE = 2 / 3  # of each person's answers, the earliest, that `known_people` trains on


@dataclass(frozen=True)
class Fold:
    name: str
    train: np.ndarray
    test: np.ndarray

    def seed(self, study_seed: int) -> int:
        return derive_seed(study_seed, self.name)


@dataclass(frozen=True)
class Scope:
    """One search: the rows that it may learn from, its folds, and where its winner is scored.

    The thesis protocols share one scope, over all rows. `new_people` has one for each outer fold,
    and `known_people` has one.
    """

    name: str
    train: np.ndarray
    inner: list[Fold]
    tests: dict[str, list[Fold]]
    objective: Literal["f1", "auc"]

    @property
    def nested(self) -> bool:
        """Whether the winner is scored on rows that the search never saw."""
        return "thesis" not in self.tests

    @property
    def folds(self) -> list[Fold]:
        return [*self.inner, *(fold for folds in self.tests.values() for fold in folds)]


def derive_seed(seed: int, *names: object) -> int:
    return zlib.crc32(" ".join(map(str, (seed, *names))).encode()) >> 1


def assign(table: pd.DataFrame, threshold: float, counts: Folds, seed: int) -> pd.DataFrame:
    """For each row: its person, its class, and the fold that tests it in each way of splitting."""
    person, positive = table["person"].to_numpy(), (table["rating"] >= threshold).to_numpy()
    outer = by_person(person, positive, counts.outer, seed, inner=counts.inner)
    _check_classes(person, positive, threshold, counts)
    folds = pd.DataFrame({"person": person, "positive": positive, "outer": outer})
    folds["shuffled"] = by_row(positive, counts.rows, seed)
    folds["ordered"] = by_row(positive, counts.rows, seed=None)
    for number in range(counts.outer):
        train, inner = outer != number, np.full(len(table), UNUSED)
        inner[train] = by_person(person[train], positive[train], counts.inner, seed)
        folds[f"inner{number}"] = inner
    cuts = pairwise(np.linspace(KNOWN_SHARE / 2, KNOWN_SHARE, counts.inner + 1))
    spans = {"known": (KNOWN_SHARE, 1), **{f"known-inner{n}": span for n, span in enumerate(cuts)}}
    for name, (cut, end) in spans.items():
        folds[name] = by_time(table, cut, end, counts.gap_hours) if has_times(table) else UNUSED
    return folds


def has_times(table: pd.DataFrame) -> bool:
    """Without times no answer is known to be later: a file may be sorted by anything."""
    return bool(table["time"].notna().any())


def by_time(table: pd.DataFrame, cut: float, end: float, gap_hours: float) -> np.ndarray:
    """Marks each person's answers up to the share `cut` as earlier, and on to `end` as later."""
    order = answer_number(table)
    share = (order + 0.5) / order.groupby(table["person"]).transform("count")
    earlier = share < cut
    later = after_gap(table, earlier, gap_hours) & (share < end)
    return np.select([earlier, later], [EARLIER, LATER], UNUSED)


def answer_number(table: pd.DataFrame) -> pd.Series:
    """From 0 for each person: by time, or by the file's order in a table without times."""
    time = table["time"] if has_times(table) else table.index.to_series()
    return time.groupby(table["person"]).rank(method="first") - 1


def after_gap(table: pd.DataFrame, earlier: pd.Series, gap_hours: float) -> pd.Series:
    """The rows well after the person's last earlier one. Without times, one answer is skipped."""
    timed = has_times(table)
    when = table["time"] if timed else answer_number(table)
    last = when.where(earlier).groupby(table["person"]).transform("max")
    return when > last + (pd.Timedelta(hours=gap_hours) if timed else 1)


def scopes(assigned: pd.DataFrame, shuffle: bool = True) -> list[Scope]:
    shuffled, ordered = (
        folds_of(assigned[name].to_numpy(), name) for name in ("shuffled", "ordered")
    )
    searched = shuffled if shuffle else ordered
    tests = {"thesis": searched, "thesis_unshuffled": ordered}
    found = [Scope("all", np.arange(len(assigned)), searched, tests, "f1")]
    for number, outer in enumerate(folds_of(assigned["outer"].to_numpy(), "outer")):
        inner = folds_of(assigned[f"inner{number}"].to_numpy(), f"{outer.name}-inner")
        _assert_apart(assigned["person"], outer, inner)
        found.append(Scope(outer.name, outer.train, inner, {"new_people": [outer]}, "auc"))
    known, *inner = (_in_time(assigned[name]) for name in assigned if name.startswith("known"))
    inner = [fold for fold in inner if len(fold.test) and len(fold.train) >= FEWEST_ROWS]
    if len(known.test) and inner:
        found.append(Scope(known.name, known.train, inner, {"known_people": [known]}, "auc"))
    return found


def _in_time(marks: pd.Series) -> Fold:
    return Fold(str(marks.name), np.flatnonzero(marks == EARLIER), np.flatnonzero(marks == LATER))


def folds_of(tested_in: np.ndarray, prefix: str) -> list[Fold]:
    used = tested_in != UNUSED
    tests = {number: tested_in == number for number in np.unique(tested_in[used])}
    return [
        Fold(f"{prefix}{number}", np.flatnonzero(used & ~test), np.flatnonzero(test))
        for number, test in tests.items()
    ]


def by_row(labels: np.ndarray, count: int, seed: int | None) -> np.ndarray:
    """Stratified folds: of shuffled rows, or in file order where there is no seed."""
    splitter = StratifiedKFold(count, shuffle=seed is not None, random_state=seed)
    return _tested_in(splitter, labels, None)


def folds_inside(fold: Fold, labels: np.ndarray, seed: int) -> list[Fold]:
    """Shuffled folds of a fold's training rows, to tune on without its test rows."""
    inner = folds_of(by_row(labels[fold.train], INNER_FOLDS, seed), f"{fold.name}-inner")
    return [replace(f, train=fold.train[f.train], test=fold.train[f.test]) for f in inner]


def sample(rows: np.ndarray, labels: np.ndarray, most: int, seed: int) -> np.ndarray:
    """About `most` of the rows, in order, with each class at its own share and none lost."""
    if len(rows) <= most:
        return rows
    rng, share = np.random.default_rng(seed), most / len(rows)
    classes = [rows[labels[rows] == label] for label in np.unique(labels[rows])]
    kept = [rng.choice(c, max(1, int(len(c) * share)), replace=False) for c in classes]
    return np.sort(np.concatenate(kept))


def by_person(
    person: np.ndarray, labels: np.ndarray, count: int, seed: int, inner: int = 1
) -> np.ndarray:
    """Stratified folds of people, each of which leaves `inner` people or more to train on.

    The folds have even numbers of rows if that allows it, and otherwise even numbers of people.
    """
    people, needed = len(set(person)), max(count, ceil(inner * count / (count - 1)))
    if people < needed:
        inside = f", each with {inner} more inside it" * (inner > 1)
        raise InputError(
            f"{people} {'person is' if people == 1 else 'people are'} too few to fill {count} "
            f"folds of held-out people{inside}: that takes {needed}. "
            "Add people, use --profile quick, or lower `folds` in the profile in params.yaml."
        )
    if pd.Series(labels).value_counts().max() >= count:  # or the library refuses
        splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
        tested_in = _tested_in(splitter, labels, person)
        held_out = pd.Series(person).groupby(tested_in).nunique()
        if len(held_out) == count and people - held_out.max() >= inner:
            return tested_in
    return _dealt(person, labels, count, seed)


def _dealt(person: np.ndarray, labels: np.ndarray, count: int, seed: int) -> np.ndarray:
    """People go to each fold in turn, in the order of their mean class."""
    means = pd.Series(pd.factorize(labels, sort=True)[0]).groupby(person).mean()
    place = means.sample(frac=1, random_state=seed).rank(method="first").astype(int) - 1
    return place.loc[person].to_numpy() % count


def _tested_in(splitter: Any, labels: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    tested_in = np.empty(len(labels), dtype=int)
    with warnings.catch_warnings():
        # A fold that lacks a class is counted where it is scored.
        warnings.filterwarnings("ignore", "The least populated class")
        for number, (_, test) in enumerate(splitter.split(labels, labels, groups)):
            tested_in[test] = number
    return tested_in


def _check_classes(
    person: np.ndarray, positive: np.ndarray, threshold: float, counts: Folds
) -> None:
    for side, rows in (("at or above", positive), ("below", ~positive)):
        if rows.sum() < counts.rows or len(set(person[rows])) < 2:
            raise InputError(
                f"{rows.sum()} ratings, from {len(set(person[rows]))} people, are {side} the "
                f"threshold of {threshold:g}. Each class needs {counts.rows} ratings and 2 people: "
                "add answers, or choose another threshold."
            )


def _assert_apart(person: pd.Series, outer: Fold, inner: list[Fold]) -> None:
    held_out = set(person.iloc[outer.test])
    for fold in inner:
        train, test = set(person.iloc[fold.train]), set(person.iloc[fold.test])
        if train & test or held_out & (train | test):
            raise AssertionError(f"A person is on both sides of {fold.name}")
