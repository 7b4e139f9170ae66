"""A user's classifier and its space, to and from their entry under `models` in params.yaml."""

import hashlib
import importlib
import inspect
import math
import pickle
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
from sklearn.base import RegressorMixin, clone
from sklearn.utils import get_tags

from ennui.core.errors import InputError, describe, suggest
from ennui.models.custom import pickling
from ennui.models.estimators import checked_space
from ennui.models.family import check_settings
from ennui.models.space import Choice, Integer, Real, Settings, Space

FOLDER, SUFFIX = "estimators", ".pkl"
METHODS = ("predict_proba", "decision_function", "predict")


class CustomModel(NamedTuple):
    estimator: Any
    space: Space


def is_regressor(estimator: Any) -> bool:
    return (
        isinstance(estimator, RegressorMixin) or get_tags(estimator).estimator_type == "regressor"
    )


def checked(estimator: Any, space: Any, or_regressor: bool = False) -> CustomModel:
    """An unfitted copy with its genes, if it is a classifier that has those parameters."""
    kind = type(estimator).__name__
    try:
        estimator = clone(estimator)
        role = get_tags(estimator).estimator_type
    except Exception as error:
        raise InputError(
            f"{kind} is not a scikit-learn estimator. It must inherit from ClassifierMixin "
            f"{'or RegressorMixin ' * or_regressor}and BaseEstimator, and store its arguments "
            f"unchanged. {describe(error)}"
        ) from None
    role = "regressor" if is_regressor(estimator) else role
    if role not in ("classifier", None) and not (or_regressor and role == "regressor"):
        also = ", and a verdict that or a regressor" * or_regressor
        raise InputError(f"{kind} is a {role.replace('_', ' ')}. A study needs a classifier{also}.")
    if not hasattr(estimator, "fit") or not any(hasattr(estimator, name) for name in METHODS):
        raise InputError(f"{kind} is not a classifier or a regressor: it needs fit and predict.")
    if get_tags(estimator).input_tags.pairwise:
        raise InputError(f"{kind} takes a precomputed kernel, and a study has a table of features.")
    genes = {name: _range(name, values) for name, values in _mapping("space", space).items()}
    return CustomModel(estimator, checked_space(estimator, genes))


def read(name: str, entry: Settings, root: Path, or_regressor: bool = False) -> CustomModel:
    """The model that an entry describes, in the study at `root`."""
    source = str(entry["estimator"])
    try:
        check_settings("Its entry", entry, ["estimator", "settings", "space", "sha256"])
        settings = _mapping("settings", as_plain(entry.get("settings")))
        if source.endswith(SUFFIX):
            estimator, space = _unpickle(root, source, entry.get("sha256"))
            check_settings(type(estimator).__name__, settings, estimator.get_params())
            estimator.set_params(**settings)
        else:
            estimator, space = instantiate(import_class(source, root), settings), {}
        space = {**space, **_mapping("space", as_plain(entry.get("space")))}
        return checked(estimator, space, or_regressor)
    except InputError as error:
        raise InputError(f"Model {name}: {error}") from None


def write(name: str, model: CustomModel) -> tuple[Settings, dict[str, bytes]]:
    """A model's entry, and the file in the study that holds the model if YAML cannot."""
    if entry := _as_yaml(model):
        return entry, {}
    path, content = f"{FOLDER}/{name}{SUFFIX}", dumps(model)
    return {"estimator": path, "sha256": hashlib.sha256(content).hexdigest()}, {path: content}


def dumps(model: CustomModel) -> bytes:
    try:
        return pickling.dumps(tuple(model))
    except Exception as error:
        kind = type(model.estimator).__name__
        raise InputError(f"{kind} cannot be pickled for the workers. {describe(error)}") from None


def import_class(path: str, root: Path) -> type:
    """From an installed module, or else from one in the folder `root`."""
    module_name, _, name = path.rpartition(".")
    if not module_name or not all(part.isidentifier() for part in path.split(".")):
        raise InputError(f"{path!r} is not an import path, such as sklearn.svm.SVC.")
    end, folder = len(sys.path), str(root.resolve())
    sys.path.append(folder)
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise InputError(
            f"Cannot import {path}. {describe(error)}. Check the spelling, and that the module is "
            "installed or lies in the study's folder."
        ) from None
    finally:
        del sys.path[sys.path.index(folder, end)]
    found = getattr(module, name, None)
    if found is None:
        classes = [each for each in dir(module) if each[0].isupper()]
        raise InputError(f"Cannot import {path}. {suggest(name, classes) if classes else ''}")
    if not (isinstance(found, type) and hasattr(found, "get_params")):
        raise InputError(f"{path} is not the class of a scikit-learn estimator.")
    return found


def instantiate(kind: type, settings: Settings) -> Any:
    named = inspect.signature(kind).parameters
    rest = {name: value for name, value in settings.items() if name not in named}
    try:
        estimator = kind(**{name: value for name, value in settings.items() if name in named})
        known = estimator.get_params()
    except Exception as error:
        raise InputError(f"Cannot make a {kind.__name__}. {describe(error)}") from None
    check_settings(kind.__name__, rest, known)
    return estimator.set_params(**rest) if rest else estimator


def as_plain(value: Any) -> Any:
    """With Python's own types in place of NumPy's and the YAML reader's."""
    if isinstance(value, dict):
        return {name: as_plain(each) for name, each in value.items()}
    if isinstance(value, list):
        return [as_plain(each) for each in value]
    if isinstance(value, np.generic):
        return value.item()
    if type(value).__module__.startswith("ruamel"):
        return next((k(value) for k in (int, float, str) if isinstance(value, k)), value)
    return value


def is_plain(value: Any) -> bool:
    """Whether JSON and YAML give the value back as it is."""
    if type(value) is dict:
        return all(type(name) is str and is_plain(each) for name, each in value.items())
    if type(value) is list:
        return all(map(is_plain, value))
    if type(value) is float:
        return math.isfinite(value)
    return value is None or type(value) in (bool, int, str)


def _mapping(what: str, given: Any) -> dict[str, Any]:
    if not isinstance(given, Mapping | None):
        raise InputError(f"{what} must map parameters' names to values, and is {given!r}.")
    return dict(given or {})


def _range(name: str, values: Any) -> Any:
    """`{low: 1, high: 20}` as a gene: of whole numbers if both bounds are, unless with `log`."""
    if not isinstance(values, Mapping):
        return values
    check_settings(f"In space, {name}", values, ["low", "high", "log"])
    low, high, log = values.get("low"), values.get("high"), values.get("log", False)
    if not (isinstance(low, int | float) and isinstance(high, int | float)) or log not in (0, 1):
        raise InputError(f"In space, {name} needs numbers for low and high, and log true or false.")
    if isinstance(low, int) and isinstance(high, int) and not log:
        return Integer(low, high)
    return Real(low, high, bool(log))


def _unpickle(root: Path, source: str, sha256: Any) -> tuple[Any, Space]:
    path, again = root / source, "Give the estimator to ennui.run again."
    if not path.is_file():
        raise InputError(f"{source} is not in the study's folder. {again}")
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != sha256:
        raise InputError(f"{source} does not have the sha256 that params.yaml records. {again}")
    try:
        estimator, space = pickle.loads(content)
    except Exception as error:
        raise InputError(f"Cannot load {source}. {describe(error)}. {again}") from None
    return estimator, space


def _as_yaml(model: CustomModel) -> Settings | None:
    """An import path with settings, if those make the very same estimator."""
    estimator, kind = model.estimator, type(model.estimator)
    if not (path := _import_path(kind)):
        return None
    try:
        defaults = instantiate(kind, {}).get_params(deep=False)
        settings = {
            name: as_plain(value)
            for name, value in estimator.get_params(deep=False).items()
            if name not in defaults or repr(value) != repr(defaults[name])
        }
        plain = clone(estimator).set_params(**settings)
        same = is_plain(settings) and joblib.hash(instantiate(kind, settings)) == joblib.hash(plain)
    except Exception:  # It has no defaults, or holds what only cloudpickle can store.
        return None
    space = {name: _gene_as_yaml(gene) for name, gene in model.space.items()}
    if not same or not is_plain(space):
        return None
    entry = {"estimator": path, "settings": settings, "space": space}
    return {name: value for name, value in entry.items() if value}


def _import_path(kind: type) -> str | None:
    """The shortest path to a class, if its package is installed."""
    parts = kind.__module__.split(".")
    if parts[0].startswith("__") or pickling.local_modules([kind.__module__]):
        return None
    for module in (".".join(parts[: length + 1]) for length in range(len(parts))):
        if getattr(sys.modules.get(module), kind.__name__, None) is kind:
            return f"{module}.{kind.__name__}"
    return None


def _gene_as_yaml(gene: Any) -> Any:
    if isinstance(gene, Choice):
        return as_plain(list(gene.options))
    if isinstance(gene, Integer):
        return {"low": int(gene.low), "high": int(gene.high)}
    if isinstance(gene, Real):
        return {"low": float(gene.low), "high": float(gene.high)} | (
            {"log": True} if gene.log else {}
        )
    return gene
