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


def parse(given: Any) -> list[ChosenModel]:
    """From text with commas, one model, a list of models, or a mapping from names to models."""
    if isinstance(given, str):
        given = given.replace(",", " ").split()
    elif hasattr(given, "get_params") or _is_pair(given) or not isinstance(given, Iterable):
        given = [given]
    if isinstance(given, Mapping):
        check_names(given)
        return [_chosen(name, model) for name, model in given.items()]
    given = [m.lower() if isinstance(m, str) and "." not in m else m for m in given]
    taken = {model for model in given if isinstance(model, str)}
    chosen, seen = [], set()
    for model in given:
        if isinstance(model, ChosenModel):
            chosen.append(model)
        elif not (isinstance(model, str) and model in seen):
            chosen.append(_chosen(_name_for(model, taken), model))
            taken.add(chosen[-1].name)
            seen.add(model if isinstance(model, str) else None)
    return chosen


def custom_estimators(params: Params, root: Path) -> dict[str, Any]:
    """The user's own models in the study at `root`, unfitted, as the verdict takes them."""
    own = {name: entry for name, entry in params.models.items() if models.is_custom(entry)}
    if not (own := own | params.verdict.regressors):
        return {}
    from ennui.evaluation.verdict.estimators import OUR_MODELS
    from ennui.models.custom import entries

    # A study may be older than the names of the verdict's models.
    return {
        "custom_" * (name.lower() in OUR_MODELS) + name: entries.read(
            name, entry, root, True
        ).estimator
        for name, entry in own.items()
    }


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


def _is_pair(given: Any) -> bool:
    """Whether it is an estimator with its space."""
    return isinstance(given, tuple | list) and len(given) == 2 and isinstance(given[1], Mapping)


def _name_for(model: Any, taken: set[str]) -> str:
    """ExtraTreesClassifier is extra_trees_classifier, and a Pipeline goes by its last step."""
    if isinstance(model, str) and "." not in model:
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
    if isinstance(estimator, str) and "." not in estimator:
        if space is not None:
            raise InputError(f"{estimator} has its own space. To search yours, give an estimator.")
        if estimator.lower() != name:
            raise InputError(f"The model {estimator!r} keeps its name, and cannot be {name!r}.")
        return ChosenModel(name)

    from ennui.models.custom import entries  # imports scikit-learn

    if isinstance(model, Mapping):
        return ChosenModel(name, entries.as_plain(dict(model)))
    if isinstance(estimator, str):
        if space is None and not _out_of_a_stages_reach(estimator):
            return ChosenModel(name, {"estimator": estimator})
        estimator = entries.import_class(estimator, Path())
    if not hasattr(estimator, "fit"):
        raise InputError(
            f"In models, {model!r} is not a family's name, an import path, a scikit-learn "
            "estimator or a pair of an estimator and one dict, its space."
        )
    estimator = entries.instantiate(estimator, {}) if isinstance(estimator, type) else estimator
    return ChosenModel(name, *entries.write(name, entries.checked(estimator, space)))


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
