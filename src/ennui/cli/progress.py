"""Print what the library logs. Progress takes one line, which each new count replaces."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text


class Printer(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.console = Console(markup=False, highlight=False, force_jupyter=False, soft_wrap=True)
        self.status = self.console.status("")

    def emit(self, record: logging.LogRecord) -> None:
        if not getattr(record, "progress", False):
            self.console.print(record.getMessage())
        elif self.console.is_terminal:
            self.status.update(Text(record.getMessage()))
            self.status.start()


@contextmanager
def showing(*others: logging.Handler) -> Iterator[None]:
    """`others` get the same records."""
    logger, printer = logging.getLogger("ennui"), Printer()
    before = logger.level, logger.propagate, logger.handlers
    logger.setLevel(logging.INFO)
    logger.propagate, logger.handlers = False, [printer, *others]
    try:
        yield
    finally:
        printer.status.stop()
        logger.setLevel(before[0])
        logger.propagate, logger.handlers = before[1:]
