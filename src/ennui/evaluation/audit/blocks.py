"""Rows that repeat each other in some columns, as when one table was joined to a finer one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ennui.evaluation.audit.dependence import COMMON, distinct_measures, is_trait

MOST_ANCHORS, MOST_PAIRS = 100, 500
FEWEST_COLUMNS, FEWEST_PATTERNS = 3, 20
TELLING = 0.1  # the share of rows, beyond chance


@dataclass(frozen=True)
class Block:
    columns: list[str]
    share: float  # of the rows that have a copy in these columns


def repeated_block(x: pd.DataFrame, person: np.ndarray, rng: np.random.Generator) -> Block | None:
    """Rows that tie in one column of such a block mostly tie in the others, and chance does not.

    Columns that only describe the person repeat by nature, and are left to the check of identity.
    """
    rare = pd.DataFrame({name: _rare(values, person) for name, values in x.items()})
    rare = rare.loc[:, rare.nunique() >= FEWEST_PATTERNS]
    tied = (rare.count() - rare.nunique()).sort_values(ascending=False, kind="stable")
    blocks, seen = [], set[str]()
    for anchor in tied[tied >= FEWEST_PATTERNS].index[:MOST_ANCHORS]:
        if anchor not in seen and _measures(block := rare[_tying_with(rare, anchor, rng)]):
            seen |= set(block)
            scrambled = pd.DataFrame(rng.permuted(block.to_numpy(), axis=0))
            if (share := _copied(block)) - _copied(scrambled) >= TELLING:
                blocks.append(Block(list(block), share))
    return max(blocks, key=lambda block: len(block.columns) * block.share, default=None)


def _rare(values: pd.Series, person: np.ndarray) -> pd.Series:
    counts = values.map(values.value_counts())
    return values.where((counts <= COMMON * len(values)) & (not is_trait(values, person)))


def _tying_with(rare: pd.DataFrame, anchor: str, rng: np.random.Generator) -> pd.Index:
    """The columns that agree in most pairs of rows in which the anchor does."""
    values = rare[anchor].to_numpy()
    order = values.argsort(kind="stable")
    ties = rng.permutation(np.flatnonzero(np.diff(values[order]) == 0))[:MOST_PAIRS]
    one, other = (rare.iloc[order[ties + step]].to_numpy() for step in (0, 1))
    return rare.columns[(one == other).mean(axis=0) >= 0.5]


def _measures(block: pd.DataFrame) -> bool:
    """Whether it holds enough different things: a count and its logarithm always tie together."""
    return block.shape[1] >= FEWEST_COLUMNS and distinct_measures(block).shape[1] >= FEWEST_COLUMNS


def _copied(block: pd.DataFrame) -> float:
    known = block.notna().sum(axis=1) >= FEWEST_COLUMNS
    return float((block.duplicated(keep=False) & known).mean())
