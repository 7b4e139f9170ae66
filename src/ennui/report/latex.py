"""Tables and numbers for a paper. They need only the booktabs and graphicx packages."""

import pandas as pd

ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After a line break, either would be read as its argument.
        "[": "{[}",
        "*": "{*}",
    }
)
LONG = 45  # characters; a column with a longer cell is wrapped


def text(value: object) -> str:
    return " ".join(str(value).split()).translate(ESCAPES)


def table(cells: pd.DataFrame, numeric: list[bool], note: str) -> str:
    """From cells that are already text."""
    columns = "".join(
        "r" if right else r"p{0.3\linewidth}" if column.str.len().max() > LONG else "l"
        for right, (_, column) in zip(numeric, cells.astype(str).items(), strict=True)
    )
    header, *rows = (" & ".join(map(text, r)) + r" \\" for r in [cells.columns, *cells.to_numpy()])
    below = (
        [rf"\multicolumn{{{cells.shape[1]}}}{{l}}{{\footnotesize {text(note)}}}"] if note else []
    )
    lines = [r"\toprule", header, r"\midrule", *rows, r"\bottomrule", *below]
    return "\n".join([rf"\begin{{tabular}}{{{columns}}}", *lines, r"\end{tabular}", ""])


def figure(path: str, caption: str) -> str:
    lines = [r"\centering", rf"\includegraphics{{{path}}}", rf"\caption{{{text(caption)}}}"]
    return "\n".join([r"\begin{figure}", *lines, r"\end{figure}", ""])


def macros(values: dict[str, object]) -> str:
    """The name `new people auc` becomes `\\ennuiNewPeopleAuc`."""
    return "".join(
        rf"\newcommand{{\ennui{name.title().replace(' ', '')}}}{{{text(value)}}}" + "\n"
        for name, value in values.items()
    )
