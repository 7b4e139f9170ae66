"""A chapter shows sentences, figures and tables in its notebook, and saves the last two."""

import base64
import html
import io
from pathlib import Path

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from ennui.core.study import Study, write_csv
from ennui.core.writing import ensure_parent, write_text
from ennui.plots import fonts, style, words
from ennui.report import latex

MOST_ROWS = 60
SIMULATED = "simulated data"
PUBLISHED = "published"  # the word that marks a source's numbers, in a name, a header or a legend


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
        self.say(words.provenance(self.study.params, self.simulated))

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
            mixed = any(PUBLISHED in text.get_text() for text in figure.findobj(Text))
            note = SIMULATED + f", except where marked {PUBLISHED}" * mixed
            figure.text(1, 0, note, ha="right", va="top", size=8, color=style.GREY)
        marks = fonts.make_legible(figure)
        style.rewrite_ticks(figure, style.shorten)
        stem = f"figures/{self.name}/{name}"
        png = _save(figure, ensure_parent(self.study.reports / stem))
        about = {"image/png": {"alt": caption}, "files": [f"{stem}.png", f"{stem}.pdf"]}
        display({"image/png": base64.b64encode(png).decode()}, metadata=about, raw=True)
        self.say(f"*{words.text(caption)}*")
        if marks:
            again = f"Then delete `reports/chapters/{self.name}.ipynb` and run the study again."
            self.say(f"{fonts.key(marks)} {again}")

    def origin(self, name: str, table: pd.DataFrame) -> str:
        """Where a table's numbers come from, unless all are from this study's real data."""
        if name.startswith(PUBLISHED):
            return "As published by the source, on its own data"
        if not any(PUBLISHED in str(column) for column in table):
            return SIMULATED.capitalize() * self.simulated
        ours = SIMULATED if self.simulated else "computed here"
        return f"Columns marked {PUBLISHED}: from the source. Other results: {ours}"

    def save(self, name: str, table: pd.DataFrame, origin: str = "") -> list[str]:
        """Write a table without showing it, and give its paths in the reports."""
        csv, tex = (f"tables/{self.name}/{name}.{suffix}" for suffix in ("csv", "tex"))
        origin = origin or self.origin(name, table)
        write_csv(self.study.reports / csv, table.assign(origin=origin) if origin else table)
        numeric = [kind.kind in "iuf" for kind in table.dtypes]
        write_text(self.study.reports / tex, latex.table(_as_text(table), numeric, origin))
        return [csv, tex]

    def table(self, name: str, table: pd.DataFrame, origin: str = "") -> None:
        origin = origin or self.origin(name, table)
        files = self.save(name, table, origin)
        shown = _as_text(table.head(MOST_ROWS))
        markup = shown.to_html(index=False, border=0, classes="tex2jax_ignore")
        if origin:
            markup += f"<p><small>{html.escape(origin)}.</small></p>"
        if len(table) > MOST_ROWS:
            whole = html.escape(f"reports/{files[0]}")
            markup += f"<p>The first {MOST_ROWS} of {len(table)} rows. All are in {whole}.</p>"
        display({"text/html": markup}, metadata={"files": files}, raw=True)


def _save(figure: Figure, stem: Path) -> bytes:
    """Write a PDF and a PNG with no date in them, laying the figure out only once."""
    figure.draw_without_rendering()
    figure.set_layout_engine(None)
    box, drawn = figure.get_tightbbox().padded(0.1), io.BytesIO()
    figure.savefig(stem.with_suffix(".pdf"), bbox_inches=box, metadata={"CreationDate": None})
    figure.savefig(drawn, format="png", bbox_inches=box)
    # With a palette it takes a third of the space, here and in the notebook.
    Image.open(drawn).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(
        stem.with_suffix(".png")
    )
    return stem.with_suffix(".png").read_bytes()


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(object).map(_cell)


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return str(value)
