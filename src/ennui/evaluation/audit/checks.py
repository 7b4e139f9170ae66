"""Faults in a table that flatter a model."""

import warnings
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import NearestNeighbors

from ennui.data.table import FEWEST_PEOPLE
from ennui.evaluation.audit.blocks import repeated_block
from ennui.evaluation.audit.dependence import (
    distinct_measures,
    scramble,
    standardise,
    without_computed,
)
from ennui.evaluation.folds import EARLIER, LATER, UNUSED
from ennui.evaluation.metrics import auc

MOST_ROWS = 2_000  # that a costly check looks at
NEAR = 0.05  # of the usual distance between two rows
NEIGHBOURS, HALVINGS = 10, 11  # a near copy lies in 2 ** -11 of the space that ten neighbours fill
REPEATED, TELLING, LEAKING, FEW = 0.01, 0.1, 0.95, 3  # where each check speaks up
FEWEST_VALUES, MOST_PEOPLE = 20, 100


@dataclass(frozen=True)
class Finding:
    check: str
    flagged: bool
    finding: str
    advice: str  # what to do if it is flagged
    named: list[str] = field(default_factory=list)  # features, which are the user's own text


def of_table(x: pd.DataFrame, people: pd.Series, positive: np.ndarray, seed: int) -> list[Finding]:
    person, rng = pd.factorize(people)[0], np.random.default_rng(seed)
    return [
        duplicates(x, person, rng),
        identity(x, person, rng),
        leak(_of_enough_people(x, person), positive),
        concentration(person, positive),
    ]


def duplicates(x: pd.DataFrame, person: np.ndarray, rng: np.random.Generator) -> Finding:
    """Coarse features repeat by chance, so the count is set against scrambled columns."""
    kept, asked = without_computed(distinct_measures(x)), rng.permutation(len(x))[:MOST_ROWS]
    near, other = _near_copies(standardise(kept), asked)
    chance = _near_copies(scramble(kept, person, rng), asked)[0].mean()
    # Rows come in pairs, on both sides. A chance of zero is only an estimate.
    noise = 3 * np.sqrt(4 * max(chance * (1 - chance), REPEATED / 2) / len(asked))
    across = (near & (person[asked] != person[other])).mean()
    whose = f" ({across:.1%} under another person)" * (len(set(person)) < len(person))
    block = repeated_block(x, person, rng)
    in_part = (
        f" {block.share:.1%} repeat another row in a block of {len(block.columns)} features."
        if block and len(block.columns) < x.shape[1]
        else ""
    )
    return Finding(
        "Repeated rows",
        bool(near.mean() - chance >= REPEATED + noise or block),
        f"{x.duplicated(keep=False).mean():.1%} of the rows have an exact copy of their features. "
        f"{near.mean():.1%} have a near copy{whose}, where chance gives {chance:.1%}.{in_part}",
        "A copy in training gives a test row away. Keep one row for each moment, and merge ids "
        "that belong to one person. If only a block repeats, trust the held-out people alone.",
        block.columns[:8] if block and in_part else [],
    )


def _near_copies(z: np.ndarray, asked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each row asked for has a near copy, and its nearest row.

    Dependent columns crowd the rows into fewer dimensions, and there a copy has to be nearer.
    """
    count = min(2 * NEIGHBOURS, len(z) - 1)
    distance, found = NearestNeighbors(n_neighbors=count + 1).fit(z).kneighbors(z[asked])
    inner, outer = distance[:, count // 2], distance[:, count]
    halving = np.median(inner[outer > 0] / outer[outer > 0]) if outer.any() else 0
    usual = np.median(np.linalg.norm(z[asked] - z[np.roll(asked, 1)], axis=1))
    reach = np.minimum(NEAR * usual, inner * halving**HALVINGS)
    nearest = np.where(found[:, 0] == asked, found[:, 1], found[:, 0])
    return distance[:, 1] <= reach + 1e-5, nearest


def _of_enough_people(x: pd.DataFrame, person: np.ndarray) -> pd.DataFrame:
    """The features about which a number may be published."""
    return x.loc[:, x.notna().groupby(person).any().sum() >= FEWEST_PEOPLE]


def identity(x: pd.DataFrame, person: np.ndarray, rng: np.random.Generator) -> Finding:
    name, counts = "Features that tell who it is", pd.Series(person).value_counts()
    active = np.flatnonzero(np.isin(person, counts[counts >= 4].index[:MOST_PEOPLE]))
    if len(set(person[active])) < 2:
        return Finding(name, False, "Too few people answered often enough to check.", "")
    rows = rng.permutation(active)[:MOST_ROWS]
    some, who = x.iloc[rows], person[rows]
    halves = np.array_split(np.arange(len(rows)), 2)

    def accuracy(columns: pd.DataFrame) -> float:
        trees = ExtraTreesClassifier(40, min_samples_leaf=2, random_state=0)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of many classes
            guessed = cross_val_predict(trees, columns.to_numpy(), who, cv=[halves, halves[::-1]])
        return float((guessed == who).mean())

    commonest, by_all = pd.Series(who).value_counts(normalize=True).max(), accuracy(some)
    gaps = some.isna().loc[:, some.isna().any()]
    by_gaps = f" Its gaps alone do so in {accuracy(gaps):.0%}." if gaps.shape[1] else ""
    ranks = _of_enough_people(some, who).rank()
    shares = between_people(pd.concat([ranks, gaps.add_suffix(" is missing")], axis=1), who)
    telling = bool(by_all >= commonest + TELLING)
    return Finding(
        name,
        telling,
        f"A row's features name its person, among {len(set(who))}, in {by_all:.0%} of cases: "
        f"{'well' if telling else 'not far'} above always naming the most active.{by_gaps}",
        "On folds of rows a model can score by recognising people. Trust only the scores on "
        "held-out people, and drop features that describe the phone.",
        [f"{feature} ({share:.0%})" for feature, share in shares[shares >= 0.2].head(8).items()],
    )


def between_people(x: pd.DataFrame, person: np.ndarray) -> pd.Series:
    """The share of each column's variance that lies between people, highest first."""
    groups = x.astype(float).groupby(person)
    within = (x - groups.transform("mean")).pow(2).sum() / (groups.count() - 1).clip(lower=0).sum()
    return (1 - within / x.var()).dropna().sort_values(ascending=False, kind="stable")


def leak(x: pd.DataFrame, positive: np.ndarray) -> Finding:
    columns = {**x, **x.isna().add_suffix(" is missing").astype(float)}
    strength = pd.Series(
        {
            name: abs(auc(positive[known], values[known].to_numpy()) - 0.5) + 0.5
            for name, values in columns.items()
            for known in [values.notna().to_numpy()]
            if min(positive[known].sum(), (~positive[known]).sum()) >= FEWEST_VALUES / 2
        },
        dtype=float,
    ).sort_values(ascending=False, kind="stable")
    best = f"The best single feature has an AUC of {strength.max():.2f}."
    return Finding(
        "A feature that gives the rating away",
        bool(strength.max() >= LEAKING),
        best if len(strength) else "There are too few rows or people to check.",
        "No sensor is that good. Drop a feature that is a self-report, or is computed from one.",
        [f"{name} ({value:.2f})" for name, value in strength[strength >= LEAKING].head(8).items()],
    )


def concentration(person: np.ndarray, positive: np.ndarray) -> Finding:
    given = pd.Series(person[positive]).value_counts()
    share = given.head(FEW).sum() / given.sum()
    return Finding(
        "A few people give most positives",
        bool(share >= 0.5),
        f"{len(given)} of the {len(set(person))} people were ever positive. The {FEW} with most "
        f"positives gave {'at least' if share >= 0.5 else 'under'} half of them.",
        "The result is about those few. More people will help, and more answers from the same "
        "will not.",
    )


def overlap(assigned: pd.DataFrame, time: pd.Series) -> Finding:
    """Counted afresh from the stored folds."""
    person, faults = assigned["person"], set()
    for column in assigned.filter(regex="^(outer|inner)"):
        folds = assigned[column].groupby(person).nunique()
        faults |= set(folds.index[folds > 1])
        if column != "outer":
            held_out = assigned["outer"] == int(column.removeprefix("inner"))
            faults |= set(person[held_out & (assigned[column] != UNUSED)])
    when = time if time.notna().any() else time.index.to_series()
    last = when[assigned["known"] == EARLIER].groupby(person).max().reindex(person).to_numpy()
    faults |= set(person[(assigned["known"] == LATER) & (when <= last)])
    return Finding(
        "Folds that overlap",
        bool(faults),
        f"{len(faults)} of the {person.nunique()} people are on both sides of a fold of people, or "
        "are tested as known people on an answer that is not later than their training.",
        "The folds were edited or are damaged. Delete results/ and run again.",
    )
