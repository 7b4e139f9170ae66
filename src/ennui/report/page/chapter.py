"""A chapter shows sentences, figures and tables in its notebook, and saves the last two."""

import base64
import html
from pathlib import Path

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from ennui.core.study import Study, write_csv
from ennui.core.writing import ready
from ennui.report.page import style, words

MOST_ROWS = 60


class Chapter:
    def __init__(self, study: str | Path, name: str) -> None:
        self.study, self.name = Study(Path(study)), name
        style.apply()

    @property
    def scores(self) -> pd.DataFrame:
        return pd.read_csv(self.study.reports / "scores.csv", dtype={"approach": "Int64"})

    def published(self, name: str) -> pd.DataFrame:
        return pd.read_csv(self.study.root / "data" / "published" / f"{name}.csv")

    def provenance(self) -> None:
        self.say(words.provenance(self.study))

    @property
    def simulated(self) -> bool:
        return self.study.load_json("table/about")["simulated"]

    @property
    def like_thesis(self) -> bool:
        """Whether the table is of the thesis's kind, so that its published numbers apply."""
        return self.study.load_json("table/about")["boredomapp"]

    def say(self, markdown: str) -> None:
        display({"text/markdown": markdown}, raw=True)

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        """A figure leaves the page as a file, so simulated data are marked on the figure itself."""
        if self.simulated:
            figure.text(1, 0, "simulated data", ha="right", va="top", size=8, color=style.GREY)
        style.shorten_labels(figure)
        path = ready(self.study.reports / "figures" / self.name / f"{name}.png")
        figure.savefig(path, bbox_inches="tight", metadata={"Software": None})
        image = base64.b64encode(path.read_bytes()).decode()
        display({"image/png": image}, metadata={"image/png": {"alt": caption}}, raw=True)
        self.say(f"*{words.text(caption)}*")

    def save(self, name: str, table: pd.DataFrame) -> Path:
        """Write a table without showing it, and give its path in the reports."""
        path = Path("tables", self.name, f"{name}.csv")
        write_csv(self.study.reports / path, table)
        return path

    def table(self, name: str, table: pd.DataFrame) -> None:
        path = self.save(name, table)
        shown = table.head(MOST_ROWS).astype(object).map(_cell)
        markup = shown.to_html(index=False, border=0, classes="tex2jax_ignore")
        if len(table) > MOST_ROWS:
            whole = html.escape(f"reports/{path.as_posix()}")
            markup += f"<p>The first {MOST_ROWS} of {len(table)} rows. All are in {whole}.</p>"
        display({"text/html": markup}, raw=True)


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return str(value)
