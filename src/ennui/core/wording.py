"""Phrases that messages and reports share."""

from collections.abc import Sequence


def first_few(names: Sequence[str], most: int) -> str:
    """As in "a, b and 3 more"."""
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def positive_class(answer: str | None, threshold: float, label: str | None = None) -> str:
    """What counts as positive: one of two answers, or else the ratings from `threshold` up."""
    if answer:
        return f"the answer “{answer}”"
    return f"a rating of {threshold:g}{f' ({label})' * bool(label)} or more"
