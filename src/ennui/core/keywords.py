"""A misspelt keyword gets the same help as a misspelt option."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import ParamSpec, TypeVar

from ennui.core.errors import InputError, suggest

P = ParamSpec("P")
R = TypeVar("R")


def suggests_keywords(function: Callable[P, R]) -> Callable[P, R]:
    """Raise an `InputError` that names the nearest keyword, which Python does only from 3.13."""
    known = signature(function).parameters

    @wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
        if unknown := [name for name in keywords if name not in known]:
            raise InputError(f"There is no option {unknown[0]!r}. {suggest(unknown[0], known)}")
        return function(*arguments, **keywords)

    return checked
