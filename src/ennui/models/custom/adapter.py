"""A user's classifier as a `Family`, so that a study searches it like any challenger."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils import get_tags

from ennui.core.errors import describe
from ennui.models.classifier import probabilities
from ennui.models.custom.entries import as_plain, is_plain
from ennui.models.estimators import configured
from ennui.models.family import Family, Prediction, Split, one_by_one
from ennui.models.space import Choice, Settings, Space


def as_family(name: str, estimator: Any, space: Space) -> Family:
    """Settings are stored as JSON, so an option that is an object goes by a label in them."""
    genes, objects = dict(space), {}
    for parameter, gene in space.items():
        if isinstance(gene, Choice):
            labels, objects[parameter] = _labelled(gene)
            genes[parameter] = Choice(*labels)

    def build(settings: Settings, seed: int) -> Any:
        values = {
            parameter: objects.get(parameter, {}).get(v, v) if isinstance(v, str) else v
            for parameter, v in settings.items()
        }
        return with_preprocessing(configured(estimator, values, seed))

    def predict(settings: Settings, split: Split) -> Prediction:
        try:
            return _fit_predict(build(settings, split.seed), split)
        except Exception as error:
            # Some models take NaN, but not a feature with no training value at all.
            if (empty := np.isnan(split.x_train).all(axis=0)).any():
                return predict(settings, replace(split, x_train=np.where(empty, 0, split.x_train)))
            return Prediction(split.prior(), error=describe(error))

    return Family(
        name=name,
        title=f"{name} ({type(estimator).__name__})",
        paradigm="supervised",
        space=lambda rows, features: genes,
        build=build,
        batch=one_by_one(predict),
        features="raw",
        estimator=_label(estimator),
    )


class ImputingPipeline(Pipeline):
    """Counts as fitted once its imputer is: a user's class may set no attribute that ends in _."""

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self.steps[0][1], "statistics_") or super().__sklearn_is_fitted__()


class ScoringPipeline(ImputingPipeline):
    """Its `predict_proba` is the study's score of a model that has none: a ranking from 0 to 1."""

    def predict_proba(self, X: Any) -> np.ndarray:
        return probabilities(np.asarray(_without_probabilities(self, X), float))


def with_scores(model: Any) -> Any:
    if hasattr(model, "predict_proba"):
        return model
    return ScoringPipeline(model.steps if isinstance(model, Pipeline) else [("model", model)])


def with_preprocessing(model: Any) -> Any:
    """Median imputation and scaling before a model that takes no NaN. A Pipeline scales itself."""
    if _takes_nan(model):
        return model
    # A feature with no training value is dropped, unless the model may count on its place.
    keep = isinstance(model, Pipeline) or _selects_columns(model)
    steps = [("impute", SimpleImputer(strategy="median", keep_empty_features=keep))]
    if not isinstance(model, Pipeline):
        positive = get_tags(model).input_tags.positive_only
        steps.append(("scale", MinMaxScaler(clip=True) if positive else StandardScaler()))
    for _, step in steps:
        step.set_output(transform="pandas" if _selects_columns(model) else "default")
    return ImputingPipeline([*steps, ("model", model)])


def _takes_nan(model: Any) -> bool:
    """A Pipeline does if each of its steps does, up to one with an imputer."""
    if not isinstance(model, Pipeline):
        return hasattr(model, "__sklearn_tags__") and get_tags(model).input_tags.allow_nan
    for _, step in model.steps:
        if step is None or isinstance(step, str):
            continue
        parameters = step.get_params() if hasattr(step, "get_params") else {}
        if any(name.endswith("missing_values") for name in parameters):
            return True
        if not _takes_nan(step):
            return False
    return True


def _selects_columns(model: Any) -> bool:
    return any(isinstance(part, ColumnTransformer) for part in model.get_params().values())


def _fit_predict(model: Any, split: Split) -> Prediction:
    # Copies, because a model may change its input, and the next candidate gets the same split.
    x_train, x_test = split.x_train.copy(), split.x_test.copy()
    if _selects_columns(model):
        x_train, x_test = (pd.DataFrame(x, columns=split.feature_names) for x in (x_train, x_test))
    with warnings.catch_warnings(record=True, action="always") as caught, seeded(split.seed):
        model.fit(x_train, split.y_train.copy())
        score = np.asarray(_scores(model, x_test), float).reshape(len(x_test))
    if not ((score >= 0) & (score <= 1 + 1e-6)).all():
        raise ValueError("Its predictions are NaN, or are not classes or probabilities.")
    converged = not any(issubclass(each.category, ConvergenceWarning) for each in caught)
    return Prediction(score.clip(0, 1), converged)


def _scores(model: Any, x: Any) -> Any:
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(x))[:, 1]
    return _without_probabilities(model, x)


def _without_probabilities(model: Any, x: Any) -> Any:
    if hasattr(model, "decision_function"):
        # As steep at 0 as the logistic function, which would round large margins into ties.
        return 0.5 + np.arctan(np.asarray(model.decision_function(x), float) * np.pi / 4) / np.pi
    return model.predict(x)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """For whatever draws from NumPy's global generator, such as a shuffling splitter."""
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(state)  # noqa: NPY002


def _labelled(gene: Choice) -> tuple[list[Any], dict[str, Any]]:
    """The options as JSON can hold them, and the object that each label stands for."""
    labels, objects = [], {}
    texts = {option for option in gene.options if isinstance(option, str)}
    for number, option in enumerate(gene.options, start=1):
        if not is_plain(label := as_plain(option)):
            label = _label(option)
            label += f" #{number}" * (label in objects or label in texts)
            objects[label] = option
        labels.append(label)
    return labels, objects


def _label(value: Any) -> str:
    """On one line, and without addresses in memory, which differ from run to run."""
    return re.sub(" at 0x[0-9a-fA-F]+", "", " ".join(repr(value).split()))
