"""A search's trials in scikit-learn's terms: its warnings, its errors and `cv_results_`."""

import warnings
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.exceptions import FitFailedWarning

from ennui.core.errors import InputError
from ennui.models.space import Settings
from ennui.search.cache import Trial
from ennui.search.tuning import SearchResult


class InputTypeError(InputError, TypeError):
    """scikit-learn expects a `TypeError` for data of the wrong type."""


def report_failures(result: SearchResult) -> None:
    errors = result.errors
    if np.isnan(result.best.score):
        cause = errors[0] if errors else "The score is undefined on every fold."
        error = InputTypeError if cause.startswith("TypeError") else InputError
        raise error(f"No candidate could be scored. {cause}")
    if errors:
        message = f"{len(errors)} of {len(result.trials)} candidates failed. {errors[0]}"
        warnings.warn(message, FitFailedWarning, stacklevel=3)


def cv_results(trials: list[Trial]) -> dict[str, Any]:
    params = [trial.settings for trial in trials]
    by_fold = np.transpose([trial.scores for trial in trials])
    ranks = rankdata([-trial.fitness for trial in trials], method="min")
    return {
        **{f"param_{name}": _column(name, params) for name in sorted(set().union(*params))},
        "params": params,
        **{f"split{number}_test_score": scores for number, scores in enumerate(by_fold)},
        "mean_test_score": np.array([trial.score for trial in trials]),
        "std_test_score": np.array([trial.std for trial in trials]),
        "rank_test_score": ranks.astype(np.int32),
    }


def _column(name: str, params: list[Settings]) -> np.ma.MaskedArray:
    values = np.fromiter((settings.get(name) for settings in params), object)
    return np.ma.MaskedArray(values, mask=[name not in settings for settings in params])
