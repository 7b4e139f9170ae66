"""The executed notebooks as a site that needs no network."""

import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pandas as pd
from jinja2 import Environment, PackageLoader
from nbconvert.filters import Highlight2HTML, markdown2html_mistune
from pygments.formatters import HtmlFormatter

from ennui.core.study import APPROACHES, Study
from ennui.core.writing import write_text
from ennui.report.page import words


@dataclass(frozen=True)
class Page:
    name: str
    cells: list[nbformat.NotebookNode]

    @property
    def title(self) -> str:
        """The first heading, whether it was typed or computed."""
        for cell in self.cells:
            shown = [o.get("data", {}).get("text/markdown", "") for o in cell.get("outputs", [])]
            for text in [cell.source] if cell.cell_type == "markdown" else shown:
                if found := re.match("# (.+)", text):
                    return found[1]
        return self.name


def bind(study: Study) -> None:
    params = study.params
    contents = {
        "Results": ["comparison", *params.extra_chapters],
        "Data": ["exploration", "preparation", "targets"],
        "Approaches": [f"approach_{number}" for number in APPROACHES],
        "Models": params.all_models,
    }
    folder = study.reports / "chapters"
    parts = {part: [_read(folder, name) for name in names] for part, names in contents.items()}

    templates = Environment(loader=PackageLoader(__name__, "."), autoescape=True, trim_blocks=True)
    templates.filters |= {"markdown": markdown2html_mistune, "python": Highlight2HTML("python")}
    templates.globals |= {
        "parts": parts,
        "code_style": HtmlFormatter().get_style_defs(".highlight"),
    }
    for page in (page for pages in parts.values() for page in pages):
        html = templates.get_template("chapter.html").render(page=page, root="../")
        write_text(study.reports / "book" / f"{page.name}.html", html)
    headline = words.headline(
        pd.read_csv(study.reports / "scores.csv"), words.protocols(params.shuffle)
    )
    front = templates.get_template("front.html").render(
        subject=params.subject, headline=headline, provenance=words.provenance(study), root=""
    )
    write_text(study.reports / "index.html", front)


def _read(folder: Path, name: str) -> Page:
    return Page(name, nbformat.read(folder / f"{name}.ipynb", as_version=4).cells)
