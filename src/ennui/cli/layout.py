"""How the commands lay out what they report."""

from collections.abc import Mapping, Sequence


def labelled(sections: Mapping[str, Sequence[str]]) -> str:
    """Two columns: each label beside the first of its lines. A label with no lines is left out."""
    width = max(map(len, sections)) + 2
    return "\n".join(
        f"{'' if number else label:<{width}}{line}"
        for label, lines in sections.items()
        for number, line in enumerate(lines)
    )
