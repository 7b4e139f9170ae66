"""Everything that only the user can settle about a table, told in one message."""

import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ennui.core.errors import InputError

MOST_QUOTED, MOST_LISTED = 8, 20


class Doubts(list[str]):
    """Each names a column, the cause, and the option that settles it."""

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """A refusal within becomes one more doubt, and reading goes on."""
        try:
            yield
        except InputError as error:
            self.append(str(error))

    def stop_if_any(self) -> None:
        if len(self) == 1:
            raise InputError(self[0])
        if self:
            lines = [f"- {doubt}" for doubt in self[:MOST_LISTED]]
            more = [f"- and {len(self) - MOST_LISTED} more"] * (len(self) > MOST_LISTED)
            raise InputError("\n".join([f"{len(self)} things need settling:", *lines, *more]))


def quoted(values: Iterable[object]) -> str:
    names = [repr(str(value)[:60]) for value in values]
    more = f" and {len(names) - MOST_QUOTED} more" * (len(names) > MOST_QUOTED)
    return ", ".join(names[:MOST_QUOTED]) + more


def option(name: str, value: str) -> str:
    """An option as it can be pasted into a shell, which then runs nothing of the user's text."""
    return f"{name} {shlex.quote(value)}"
