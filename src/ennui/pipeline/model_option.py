"""The option `models`: families' names, import paths and estimators, as entries of params.yaml."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from ennui import models
from ennui.core.errors import InputError
from ennui.core.params import Params
from ennui.core.study import APPROACHES, GUESSES
from ennui.models.space import Settings

# A model's name is also that of a stage, a folder and a chapter, and a cell of scores.csv.
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
RESERVED = {
    *GUESSES,
    *["exploration", "preparation", "targets", "comparison", "audit", "deployment", "real_data"],
    *[f"approach_{number}" for number in APPROACHES],
    *["anxiety", "fdcn", "genes", "recommender", "topology"],  # the companions' chapters
    *["na", "nan", "none", "null", "true", "false"],  # which pandas or YAML would not read as text
    *["con", "prn", "aux", "nul", *(f"{port}{n}" for port in ("com", "lpt") for n in range(10))],
}


@dataclass(frozen=True)
class ChosenModel:
    """A model that the option names. With no entry, it keeps the study's or the template's."""

    name: str
    entry: Settings | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    pickles_regressor: bool = False


def parse(given: Any) -> list[ChosenModel]:
    """From text with commas, one model, a list of models, or a mapping from names to models."""
    return [m if isinstance(m, ChosenModel) else _chosen(name, m) for name, m in _named(given)]


def estimators_in(given: Any) -> tuple[dict[str, Any], list[str]]:
    """The user's own models, unfitted and with no need to be stored, and the families' names."""
    own, families = {}, []
    for name, model in _named(given):
        estimator, space = model if _is_pair(model) else (model, None)
        if _is_family(estimator) or (isinstance(model, Mapping) and "estimator" not in model):
            models.check_name(_chosen(name, model).name)
            families.append(name)
        elif isinstance(model, Mapping):
            own[name] = read_estimator(name, model, Path())
        else:
            own[name] = _checked(estimator, space).estimator
    return own, families


def _named(given: Any) -> list[tuple[str, Any]]:
    if isinstance(given, str):
        given = given.replace(",", " ").split()
    elif hasattr(given, "get_params") or _is_pair(given) or not isinstance(given, Iterable):
        given = [given]
    if isinstance(given, Mapping):
        check_names(given)
        return list(given.items())
    given = [m.lower() if isinstance(m, str) and "." not in m else m for m in given]
    taken = {model for model in given if isinstance(model, str)}
    named, seen = [], set()
    for model in given:
        if isinstance(model, ChosenModel):
            named.append((model.name, model))
        elif not (isinstance(model, str) and model in seen):
            named.append((_name_for(model, taken), model))
            taken.add(named[-1][0])
            seen.add(model if isinstance(model, str) else None)
    return named


def custom_estimators(params: Params, root: Path) -> dict[str, Any]:
    """The user's own models in the study at `root`, unfitted, as the verdict takes them."""
    own = {name: entry for name, entry in params.models.items() if models.is_custom(entry)}
    if not (own := own | params.verdict.regressors):
        return {}
    from ennui.evaluation.verdict.estimators import OUR_MODELS

    # A study may be older than the names of the verdict's models.
    return {
        "custom_" * (name.lower() in OUR_MODELS) + name: read_estimator(name, entry, root)
        for name, entry in own.items()
    }


def read_estimator(name: str, entry: Mapping[str, Any], root: Path) -> Any:
    """The classifier or the regressor that an entry of params.yaml describes."""
    from ennui.models.custom import entries

    return entries.read(name, {"estimator": "", **entry}, root, or_regressor=True).estimator


def check_names(names: Iterable[Any]) -> None:
    seen = set()
    for name in names:
        if not isinstance(name, str) or not NAME.fullmatch(name):
            raise InputError(
                f"A model cannot be called {name!r}, as its name is also a folder's. Start with a "
                "letter, and use up to 64 letters, digits, _ and -."
            )
        if name.lower() in RESERVED:
            raise InputError(f"A model cannot be called {name!r}, which is reserved. Rename it.")
        if name.lower() in seen:
            raise InputError(f"Two models are called {name!r}, but for letter case. Rename one.")
        seen.add(name.lower())


def _is_family(given: Any) -> bool:
    return isinstance(given, str) and "." not in given


def _is_pair(given: Any) -> bool:
    """Whether it is an estimator with its space."""
    return isinstance(given, tuple | list) and len(given) == 2 and isinstance(given[1], Mapping)


def _name_for(model: Any, taken: set[str]) -> str:
    """ExtraTreesClassifier is extra_trees_classifier, and a Pipeline goes by its last step."""
    if _is_family(model):
        return model
    model = model[0] if _is_pair(model) else model
    while steps := isinstance(getattr(model, "steps", None), list) and model.steps:
        model = steps[-1][-1]
    if isinstance(model, str):
        kind = model.rpartition(".")[2]
    else:
        kind = (model if isinstance(model, type) else type(model)).__name__
    words = re.findall("[A-Z]+(?![a-z])[0-9]*|[A-Za-z][a-z0-9]*", kind)
    first = "_".join(words).lower()[:60] or "model"
    names = (first if number == 1 else f"{first}_{number}" for number in count(1))
    return next(name for name in names if name not in {*taken, *RESERVED, *models.names()})


def _chosen(name: str, model: Any) -> ChosenModel:
    estimator, space = model if _is_pair(model) else (model, None)
    if _is_family(estimator):
        if space is not None:
            raise InputError(f"{estimator} has its own space. To search yours, give an estimator.")
        if estimator.lower() != name:
            raise InputError(f"The model {estimator!r} keeps its name, and cannot be {name!r}.")
        return ChosenModel(name)

    from ennui.models.custom import entries  # imports scikit-learn

    if isinstance(model, Mapping):
        return ChosenModel(name, entries.as_plain(dict(model)))
    if isinstance(estimator, str) and space is None and not _out_of_a_stages_reach(estimator):
        return ChosenModel(name, {"estimator": estimator})
    own = _checked(estimator, space)
    return ChosenModel(name, *entries.write(name, own), entries.is_regressor(own.estimator))


def is_regressor(model: ChosenModel, root: Path) -> bool:
    """An entry that is not pickled may name a class in the study's folder, `root`."""
    if model.files or not models.is_custom(model.entry or {}):
        return model.pickles_regressor
    from ennui.models.custom import entries

    return entries.is_regressor(read_estimator(model.name, model.entry or {}, root))


def _checked(estimator: Any, space: Any) -> Any:
    """From an estimator, its class or its import path."""
    from ennui.models.custom import entries

    if isinstance(estimator, str):
        estimator = entries.import_class(estimator, Path())
    if not hasattr(estimator, "fit"):
        raise InputError(
            f"In models, {estimator!r} is not a family's name, an import path, a scikit-learn "
            "estimator or a pair of an estimator and one dict, its space."
        )
    estimator = entries.instantiate(estimator, {}) if isinstance(estimator, type) else estimator
    return entries.checked(estimator, space, or_regressor=True)


def _out_of_a_stages_reach(path: str) -> bool:
    """Whether a class can be imported from here, but not from a study's folder."""
    from ennui.models.custom import entries, pickling

    module = path.partition(".")[0]
    if Path("params.yaml").exists() and (Path(module).exists() or Path(f"{module}.py").exists()):
        return False
    try:
        entries.import_class(path, Path())
    except InputError:
        return False  # It may lie in the study's folder, where it is looked for next.
    return module == "__main__" or bool(
        pickling.local_modules([path.rpartition(".")[0]], pythonpath=True)
    )
