"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user can mend. The message names the cause and the cure."""

    def _render_traceback_(self) -> list[str]:
        """A notebook shows only the message."""
        return [str(self)]


def suggest(name: str, choices: Iterable[str]) -> str:
    """The cure for a misspelt name."""
    names = [choice for choice in choices if choice]
    if nearest := get_close_matches(name, names, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose among: {', '.join(names[:20])}{', ...' if len(names) > 20 else '.'}"


def describe(error: BaseException) -> str:
    """Another library's exception, on one line."""
    return f"{type(error).__name__}: {' '.join(str(error).split())}"
