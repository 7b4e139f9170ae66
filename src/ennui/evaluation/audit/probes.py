"""Questions put to one outer fold's selected model, with its settings held fixed."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ennui.core.checkpoint import step
from ennui.evaluation.folds import FEWEST_ROWS, Fold, sample
from ennui.evaluation.metrics import auc
from ennui.evaluation.nested import Rows, refit
from ennui.models import ModelSpec
from ennui.models.space import Settings
from ennui.search.evaluators import predict

TEST_ROWS, STACKED_ROWS = 400, 20_000  # for importance: rows scrambled, and rows scored at once
SHARES, DRAWS = (1 / 8, 1 / 4, 1 / 2), 3  # for the learning curve


def importance(model: ModelSpec, settings: Settings, rows: Rows, fold: Fold) -> pd.Series:
    """The fall in held-out AUC when one feature is scrambled among the test rows."""
    seed = fold.seed(rows.seed)
    fold = replace(fold, test=sample(fold.test, rows.y, TEST_ROWS, seed))
    split, y = rows.split(fold), rows.y[fold.test]
    names = list(rows.x) if rows.kept is None else rows.kept[fold.name]
    order = np.random.default_rng(seed).permutation(len(y))

    def auc_drops(columns: range) -> list[float]:
        copies = np.tile(split.x_test, (len(columns) + 1, 1, 1))
        for copy, column in zip(copies[1:], columns, strict=True):
            copy[:, column] = copy[order, column]
        stacked = replace(split, x_test=copies.reshape(-1, len(names)), people_test=None)
        [[prediction]] = predict(model.family(), [settings], [stacked])
        whole, *scrambled = (auc(y, score) for score in prediction.score.reshape(len(copies), -1))
        return [whole - score for score in scrambled]

    size, columns = STACKED_ROWS // TEST_ROWS, range(len(names))
    parts = [columns[start : start + size] for start in columns[::size]]
    found = [drop for part in parts for drop in step(f"{part}", partial(auc_drops, part))]
    return pd.Series(found, names).reindex(rows.x.columns, fill_value=0.0)


def learning_curve(model: ModelSpec, settings: Settings, rows: Rows, fold: Fold) -> pd.DataFrame:
    """The held-out AUC after training on random subsets of the training people."""
    assert rows.people is not None
    rng, everyone = np.random.default_rng(fold.seed(rows.seed)), np.unique(rows.people[fold.train])
    found = []
    for number, share in enumerate([*np.repeat(SHARES, DRAWS), 1]):
        order = rng.permutation(everyone)
        enough = np.bincount(rows.people[fold.train])[order].cumsum().searchsorted(FEWEST_ROWS) + 1
        some = order[: max(enough, round(share * len(order)))]
        fewer = replace(fold, train=fold.train[np.isin(rows.people[fold.train], some)])
        prediction = refit(model.family(), settings, rows, fewer, f"people {number}")
        if not prediction.error:  # A user's estimator may need more rows than these.
            found.append((share, len(some), auc(rows.y[fold.test], prediction.score)))
    return pd.DataFrame(found, columns=["share", "people", "auc"])
