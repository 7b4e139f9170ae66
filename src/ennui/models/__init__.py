"""The model families. A module that declares one, as `FAMILY`, is named after it."""

import importlib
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


def build_estimator(
    name: str, entry: Settings, settings: Settings, seed: int = 0, root: Path = Path()
) -> Any:
    """A winner as an unfitted scikit-learn classifier.

    Args:
        name: The model's name in params.yaml.
        entry: What params.yaml has under that name.
        settings: The winner's settings.
        seed: The seed of every random choice in a fit.
        root: The study's folder.
    """
    return get_family(name).build(settings, seed)
