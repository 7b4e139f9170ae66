"""The model families. A module that declares one, as `FAMILY`, is named after it."""

import importlib
import pickle
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ennui.core.errors import InputError, suggest
from ennui.models.family import Family, check_settings
from ennui.models.space import Settings


@cache
def modules() -> dict[str, str]:
    """Each family's module. They are found by their text, as importing all takes seconds."""
    folder = Path(__file__).parent
    found = (p for p in folder.rglob("[!._]*.py") if b"\nFAMILY = " in p.read_bytes())
    paths = sorted(
        (path.relative_to(folder).with_suffix("") for path in found), key=lambda p: p.name
    )
    return {
        path.name: ".".join([__name__, *path.parts]) for path in paths if path.name.isidentifier()
    }


def names() -> list[str]:
    return list(modules())


def check_name(name: str) -> None:
    if name not in modules():
        raise InputError(f"There is no model {name!r}. {suggest(name, names())}")


def get_family(name: str) -> Family:
    """Import one family, and with it only the libraries that it needs."""
    check_name(name)
    return importlib.import_module(modules()[name]).FAMILY


def quadratic(name: str, fixed: Settings) -> str | None:
    """What grows with the square of the rows. A booster costs what its base does."""
    cost = get_family(fixed.get("base", name)).quadratic
    return "time" if cost == "time" else "memory" if cost else None


def check(name: str, fixed: Settings) -> None:
    """Refuse a family that does not exist, or a fixed setting that it would ignore."""
    check_settings(name, fixed, get_family(name).fixed)


def is_custom(entry: Settings) -> bool:
    """Whether an entry under `models` in params.yaml is a user's own estimator."""
    return "estimator" in entry


@dataclass(frozen=True)
class ModelSpec:
    """A model of a study, in a form that can be hashed and sent to a worker with no shared disk."""

    name: str
    pickled: bytes | None = None  # a user's own estimator with its space

    @classmethod
    def read(cls, name: str, entry: Settings, root: Path) -> "ModelSpec":
        """From its entry in the params.yaml of the study at `root`, which is checked."""
        if not is_custom(entry):
            check(name, entry)
            return cls(name)
        from ennui.models.custom import entries

        return cls(name, entries.dumps(entries.read(name, entry, root)))

    def family(self) -> Family:
        if self.pickled is None:
            return get_family(self.name)
        from ennui.models.custom.adapter import as_family

        return as_family(self.name, *pickle.loads(self.pickled))


def build_estimator(
    name: str, entry: Settings, settings: Settings, seed: int = 0, root: Path = Path()
) -> Any:
    """A winner as an unfitted scikit-learn classifier.

    A user's own comes in a Pipeline with the imputer and the scaler that it was searched with,
    and its `predict_proba` gives the study's scores.

    Args:
        name: The model's name in params.yaml.
        entry: What params.yaml has under that name.
        settings: The winner's settings.
        seed: The seed of every random choice in a fit.
        root: The study's folder.
    """
    if not is_custom(entry):
        return get_family(name).build(settings, seed)
    from ennui.models.custom import adapter, entries

    family = adapter.as_family(name, *entries.read(name, entry, root))
    return adapter.with_scores(family.build(settings, seed))


def estimator_sources(entry: Settings, root: Path) -> list[Path]:
    """The files that define an entry's class and its bases, if it is given by import path.

    A pickled estimator has none: the hash in its entry stands for its code.
    """
    if not is_custom(entry) or "sha256" in entry:
        return []
    from ennui.models.custom import entries

    bases = entries.import_class(str(entry["estimator"]), root).__mro__
    files = (getattr(sys.modules.get(base.__module__), "__file__", None) for base in bases)
    return sorted({Path(file) for file in files if file})
