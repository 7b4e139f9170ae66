"""A user's scikit-learn estimator as one of the verdict's models."""

from threading import Lock
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from ennui.core.errors import InputError, describe
from ennui.core.threads import one_thread
from ennui.evaluation.verdict import candidates, nested
from ennui.evaluation.verdict.questions import NAMES
from ennui.models.custom import adapter
from ennui.models.estimators import configured

OUR_MODELS = {
    *[candidates.LINEAR, candidates.TREES, candidates.AVERAGE],
    *[candidates.LAST, candidates.RUNNING_MEAN, candidates.RIVAL],
    *[nested.SELECTED, nested.BOTH, nested.USUAL, *NAMES.values()],
}
_GLOBAL_GENERATOR = Lock()


def adapt(name: str, estimator: Any, seed: int) -> candidates.Estimator:
    """A function that fits a fresh copy and predicts. Threads may call it at once."""
    if name.lower() in OUR_MODELS:
        raise InputError(f"A model cannot be called {name!r}, as one of ennui's is. Rename it.")
    in_c = _has_generator_in_c(estimator)
    takes_turns = True  # until a fit has shown that it draws from no global generator

    def predict(x: pd.DataFrame, y: np.ndarray, new: pd.DataFrame) -> np.ndarray:
        nonlocal takes_turns
        if takes_turns:
            with _GLOBAL_GENERATOR, adapter.seeded(seed):
                predicted = _checked(name, configured(estimator, {}, seed), x, y, new)
                drew = np.random.rand() != np.random.RandomState(seed).rand()  # noqa: NPY002
                takes_turns = drew or in_c
                return predicted
        return _checked(name, configured(estimator, {}, seed), x, y, new)

    return predict


def _has_generator_in_c(estimator: Any) -> bool:
    """All threads share that of LIBSVM and LIBLINEAR."""
    return any(
        type(part).__module__.startswith("sklearn.svm")
        or getattr(part, "solver", None) == "liblinear"
        for part in [estimator, *estimator.get_params().values()]
    )


def _checked(
    name: str, model: Any, x: pd.DataFrame, y: np.ndarray, new: pd.DataFrame
) -> np.ndarray:
    try:
        with one_thread():  # OpenMP has a limit for each thread
            predicted = np.asarray(_fit_predict(model, x, y, new), float).reshape(len(new))
    except Exception as error:
        raise InputError(
            f"The model {name} failed on {len(x):,} rows of {x.shape[1]:,} features. "
            f"{describe(error)}"
        ) from error
    if not np.isfinite(predicted).all():
        raise InputError(f"The model {name} predicts NaN or infinity. Mend it, or leave it out.")
    return predicted


def _fit_predict(model: Any, x: pd.DataFrame, y: np.ndarray, new: pd.DataFrame) -> Any:
    if y.min() == y.max():
        return np.full(len(new), y[0])
    classifies = is_classifier(model) or hasattr(model, "predict_proba")
    model = adapter.with_preprocessing(model)
    if isinstance(model, adapter.ImputingPipeline):
        model[:-1].set_output(transform="pandas")
    # Some models take gaps, but not a feature with no training value at all.
    x = x.fillna(dict.fromkeys(x.columns[x.isna().all()], 0)).reset_index(drop=True)
    new = new.reset_index(drop=True)
    if not classifies:
        model.fit(x, y.copy())
        return model.predict(new)
    high, model = above_median(y), adapter.with_scores(model)
    model.fit(x, high.astype(int))
    chance = np.asarray(model.predict_proba(new))[:, 1]
    return chance * y[high].mean() + (1 - chance) * y[~high].mean()


def above_median(y: np.ndarray) -> np.ndarray:
    """Ties at the median join the side that leaves the two classes more even."""
    middle = np.median(y)
    return min(y > middle, y >= middle, key=lambda high: abs(2 * high.sum() - len(y)))
