"""The model families. Each module here declares one, as `FAMILY`, and is named after it."""

import importlib
import pkgutil

from ennui.core.errors import InputError
from ennui.models.shared.family import Family
from ennui.models.shared.space import Settings


def names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if not module.ispkg]


def family(name: str) -> Family:
    """Import one family, and with it only the libraries that it needs."""
    if name not in names():
        raise InputError(f"There is no model called {name!r}. Choose from {', '.join(names())}.")
    return importlib.import_module(f"{__name__}.{name}").FAMILY


def quadratic(name: str, fixed: Settings) -> str | None:
    """What grows with the square of the rows. A booster costs what its base does."""
    cost = family(fixed.get("base", name)).quadratic
    return "time" if cost == "time" else "memory" if cost else None


def check(name: str, fixed: Settings) -> None:
    """Refuse a setting in params.yaml that the family would ignore."""
    known = family(name).fixed
    if unknown := fixed.keys() - known.keys():
        takes = ", ".join(known) or "none"
        raise InputError(f"In params.yaml, {name} has no setting {min(unknown)}. It takes {takes}.")
