"""`ennui.Report`: show a notebook's sentences, figures and tables, and save the last two."""

import base64
import html
import os
import re
from os import PathLike
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from matplotlib.text import Text

from ennui.core.errors import InputError
from ennui.core.study import CHAPTER, CHAPTER_OUT, write_csv
from ennui.core.writing import write_text, write_whole
from ennui.plots import fonts, render, style, words
from ennui.report import latex

MOST_ROWS = 60
SIMULATED = "simulated data"
PUBLISHED = "published"  # the word that marks a source's numbers, in a name, a header or a legend


class Report:
    """A notebook's outputs. Making one also applies ennui's plot style.

    In a pipeline run, figures and tables are saved with the chapter. In a notebook that you opened
    yourself they are only shown, unless you give `out`.

    Args:
        study: From `ennui.load`. It tells whether the data are simulated, and whether they are of
            the thesis's kind; on other data, `stands_for` is not shown.
        simulated: Whether to mark everything as simulated, if no study tells.
        source: The text whose figures and tables `stands_for` names.
        out: A folder to save `figures/` and `tables/` in, outside the pipeline.

    Example:
        >>> report = ennui.Report(study)
        >>> report.figure(figure, "ratings", "The ratings.", numbers=counts)
    """

    def __init__(
        self,
        study: Any = None,
        *,
        simulated: bool | None = None,
        source: str = "the thesis",
        out: str | PathLike[str] | None = None,
    ) -> None:
        self.simulated = bool(study and study.simulated) if simulated is None else simulated
        self.source = source if study is None or study.like_thesis else None
        self.out, self.chapter = os.environ.get(CHAPTER_OUT, out), os.environ.get(CHAPTER, "")
        style.apply()

    def say(self, markdown: str) -> None:
        """Show a computed sentence. Pass a user's own words through `words.text` first."""
        display({"text/markdown": markdown}, raw=True)

    def figure(
        self,
        figure: Figure,
        name: str,
        caption: str,
        *,
        numbers: pd.DataFrame | pd.Series | None = None,
        stands_for: str = "",
    ) -> None:
        """Show a figure, and save it at its own width as PNG and PDF, with its caption as LaTeX.

        Args:
            figure: A Matplotlib figure. It is closed.
            name: The files' name.
            caption: Plain text.
            numbers: What the figure shows, to be saved beside it as CSV.
            stands_for: Its counterpart in the source, such as "Figure 3.2".
        """
        stem, caption = self._stem("figures", name), self._caption(caption, stands_for)
        plt.close(figure)
        figure.set_label(name)
        mixed = any(PUBLISHED in text.get_text() for text in figure.findobj(Text))
        note = (SIMULATED + f", except where marked {PUBLISHED}" * mixed) * self.simulated
        marks = fonts.make_legible(figure)
        style.rewrite_ticks(figure, style.shorten)
        box = render.lay_out(figure, note)
        image = render.image(figure, box)
        files = []
        if self.out:
            files = [f"{stem}.png", f"{stem}.pdf"]
            write_whole(Path(self.out, files[0]), render.png(image))
            write_whole(Path(self.out, files[1]), render.pdf(figure, box))
            write_text(Path(self.out, f"{stem}.tex"), latex.figure(stem, caption))
            if numbers is not None:
                files.append(self._write_csv(stem, _flat(numbers), note.capitalize()))
        shown = {"alt": caption, "width": round(box.width * render.SCREEN_PIXELS_PER_INCH)}
        about = {"image/png": shown, "files": files, "stands_for": stands_for}
        preview = base64.b64encode(render.png(image.reduce(2))).decode()
        display({"image/png": preview}, metadata=about, raw=True)
        self.say(f"*{words.text(caption)}*")
        if marks:
            self.say(fonts.key(marks))

    def table(
        self,
        table: pd.DataFrame | pd.Series,
        name: str,
        caption: str = "",
        *,
        stands_for: str = "",
        origin: str = "",
        show: bool = True,
    ) -> None:
        """Show a table's first rows, and save all as CSV and LaTeX.

        Args:
            table: Its index becomes its first columns, unless that is only unnamed row numbers.
            name: The files' name. One that starts with "published" marks all numbers as the
                source's, and so does that word in a column's name for that column.
            caption: Plain text.
            stands_for: Its counterpart in the source, such as "Table 3.1".
            origin: Where the numbers come from, in place of the usual note.
            show: False only saves it.
        """
        stem, caption = self._stem("tables", name), self._caption(caption, stands_for)
        table = _flat(table)
        origin, files = origin or self._origin(name, table), []
        if self.out:
            files = [self._write_csv(stem, table, origin), f"{stem}.tex"]
            numeric = [kind.kind in "iuf" for kind in table.dtypes]
            write_text(Path(self.out, files[1]), latex.table(_as_text(table), numeric, origin))
        if not show:
            return
        notes = [f"{html.escape(origin)}."] * bool(origin)
        if len(table) > MOST_ROWS:
            notes.append(f"The first {MOST_ROWS} of {len(table):,} rows; the CSV file has all.")
        cells = _as_text(table.head(MOST_ROWS))
        markup = cells.to_html(index=False, border=0, classes="tex2jax_ignore")
        markup += f"<p><em>{words.text(caption)}</em> <small>{' '.join(notes)}</small></p>"
        about = {"files": files, "stands_for": stands_for}
        display({"text/html": markup}, metadata=about, raw=True)

    def _stem(self, kind: str, name: str) -> str:
        if not re.fullmatch(r"[\w-]+", name):
            raise InputError(f"{name!r} cannot name a file. Use letters, digits, - and _.")
        return "/".join(filter(None, [kind, self.chapter, name]))

    def _caption(self, caption: str, stands_for: str) -> str:
        if stands_for and self.source:
            return f"{caption} Stands for {stands_for} of {self.source}.".strip()
        return caption

    def _origin(self, name: str, table: pd.DataFrame) -> str:
        """Where a table's numbers come from, unless all are from this study's real data."""
        if name.startswith(PUBLISHED):
            return "As published by the source, on its own data"
        if not any(PUBLISHED in str(column) for column in table):
            return SIMULATED.capitalize() * self.simulated
        ours = SIMULATED if self.simulated else "computed here"
        return f"Columns marked {PUBLISHED}: from the source. Other results: {ours}"

    def _write_csv(self, stem: str, table: pd.DataFrame, origin: str) -> str:
        marked = table.assign(origin=origin) if origin else table
        write_csv(Path(self.out or "", f"{stem}.csv"), marked)
        return f"{stem}.csv"


def _flat(table: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """With one row of headers, and its index as columns."""
    table = table.to_frame(table.name or "value") if isinstance(table, pd.Series) else table
    headers = [", ".join(map(str, c)) if isinstance(c, tuple) else str(c) for c in table.columns]
    table, index = table.set_axis(headers, axis="columns"), table.index
    if index.names == [None] and index.dtype.kind in "iu":
        return table.reset_index(drop=True)
    names = [str(name or " " * level) for level, name in enumerate(index.names, 1)]
    return table.reset_index(names=names, allow_duplicates=True)


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(object).map(_cell)


def _cell(value: object) -> str:
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:z.3g}"
    return str(value)
