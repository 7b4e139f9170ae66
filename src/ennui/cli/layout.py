"""How the commands lay out what they report."""

import re
from collections.abc import Mapping, Sequence


def labelled(sections: Mapping[str, Sequence[str]]) -> str:
    """Two columns: each label beside the first of its lines. A label with no lines is left out."""
    width = max(map(len, sections)) + 2
    return printable(
        "\n".join(
            f"{'' if number else label:<{width}}{line}"
            for label, lines in sections.items()
            for number, line in enumerate(lines)
        )
    )


def printable(text: str) -> str:
    """A terminal would obey the control characters in a column's name."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", text)
