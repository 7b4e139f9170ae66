"""Print what the library logs. Progress takes one line, which each new count replaces."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from rich.console import Console
from rich.text import Text


class Printer(logging.Handler):
    def __init__(self, stderr: bool = False, counts: TextIO | None = None) -> None:
        super().__init__()
        self.console = Console(
            stderr=stderr,
            markup=False,
            highlight=False,
            emoji=False,
            force_jupyter=False,
            soft_wrap=True,
        )
        self.counts, self.width = counts, 0
        self.status = self.console.status("")

    def emit(self, record: logging.LogRecord) -> None:
        if not getattr(record, "progress", False):
            self.console.print(record.getMessage())
        elif self.console.is_terminal:
            self.status.update(Text(record.getMessage()))
            self.status.start()
        elif self.counts:
            self.counts.write(f"\r{record.getMessage():<{self.width}}")
            self.counts.flush()
            self.width = len(record.getMessage())

    def stop(self) -> None:
        self.status.stop()
        if self.counts and self.width:
            self.counts.write("\n")


@contextmanager
def showing(
    *others: logging.Handler, stderr: bool = False, counts: TextIO | None = None
) -> Iterator[None]:
    """`others` get the same records. Where there is no terminal, progress goes to `counts`."""
    logger, printer = logging.getLogger("ennui"), Printer(stderr, counts)
    before = logger.level, logger.propagate, logger.handlers
    logger.setLevel(logging.INFO)
    logger.propagate, logger.handlers = False, [printer, *others]
    try:
        yield
    finally:
        printer.stop()
        logger.setLevel(before[0])
        logger.propagate, logger.handlers = before[1:]
