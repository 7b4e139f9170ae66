"""The verdict on a table as it was read, with groups and rivals given as the user's patterns."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import joblib

from ennui.core.errors import InputError
from ennui.data.groups import resolve_groups
from ennui.data.table import Reading, features
from ennui.data.times import dates_only
from ennui.evaluation.verdict.findings import Findings, evaluate_table

MOST_VALUES = 100_000_000  # of features, in all threads together. Each holds several copies.
logger = logging.getLogger("ennui")


def evaluate_reading(
    reading: Reading,
    *,
    groups: Mapping[str, Sequence[str]] | None = None,
    rivals: Sequence[str] = (),
    estimators: Mapping[str, Any] | None = None,
    seed: int = 0,
    jobs: int = 0,
) -> Findings:
    """`groups` and `rivals` hold globs, and `estimators` scikit-learn's. 0 `jobs` is every core."""
    rows, width = features(reading.table).shape
    if rows * width > MOST_VALUES:
        raise InputError(
            f"The table has {rows:,} answers of {width:,} features, and a verdict takes up to "
            f"{MOST_VALUES:,} values. Keep fewer columns, with --features or --drop."
        )
    members, rival_features = resolve_groups(reading, groups or {}, rivals)
    if dates_only(reading.local_times):
        logger.info(
            "The times are dates alone, so the clock has no hour. If a column has the time of day, "
            "give it with --time and the dates with --date, or name it with --rival."
        )
    adapted = {}
    if estimators:
        from ennui.evaluation.verdict.estimators import adapt

        adapted = {name: adapt(name, estimator, seed) for name, estimator in estimators.items()}
    return evaluate_table(
        reading.table,
        reading.clock,
        groups=members,
        rivals=rival_features,
        estimators=adapted,
        self_reported=list(reading.self_reported),
        seed=seed,
        jobs=min(jobs or joblib.cpu_count(), MOST_VALUES // max(1, rows * width)),
    )
