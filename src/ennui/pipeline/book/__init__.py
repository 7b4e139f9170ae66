"""The executed notebooks as a site that needs no network."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pandas as pd
from bs4 import BeautifulSoup
from jinja2 import Environment, PackageLoader
from nbconvert.filters import Highlight2HTML, markdown2html_mistune
from pygments.formatters import HtmlFormatter

from ennui.core.study import APPROACHES, Study
from ennui.core.writing import write_text
from ennui.pipeline.book.numbers import headline_numbers
from ennui.plots import style, words
from ennui.report import latex, verdict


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

    @property
    def answer(self) -> str:
        """What a companion's chapter found, for the front page."""
        (cell,) = (cell for cell in self.cells if "answer" in cell.metadata.get("tags", []))
        return cell.outputs[0].data["text/markdown"]


def bind(study: Study) -> None:
    params, scores = study.params, pd.read_csv(study.reports / "scores.csv")
    of_thesis = set(scores.dropna(subset="approach")["model"])
    contents = {
        "Results": ["audit", "comparison", "deployment", *params.extra_chapters],
        "Data": ["exploration", "preparation", "targets"],
        "Approaches": [f"approach_{number}" for number in APPROACHES],
        "The thesis's models": [name for name in params.all_models if name in of_thesis],
        "Challengers": [name for name in params.all_models if name not in of_thesis],
    }
    folder = study.reports / "chapters"
    parts = {part: [_read(folder, n) for n in names] for part, names in contents.items() if names}
    companions: dict[str, list[Page]] = {}  # a notebook that has no results is the user's own
    for stamp in sorted(study.reports.glob("*/*/stamp.json")):
        own = stamp.parent.relative_to(study.reports)
        if (folder / f"{own}.ipynb").exists():
            companions.setdefault(own.parts[0], []).append(_read(folder, own.as_posix()))
    parts |= {f"Companion: {name}": own for name, own in companions.items()}
    pages = [page for part in parts.values() for page in part]

    templates = Environment(loader=PackageLoader(__name__, "."), autoescape=True, trim_blocks=True)
    templates.filters |= {"markdown": markdown2html_mistune, "python": Highlight2HTML("python")}
    code_style = HtmlFormatter().get_style_defs(".highlight")
    templates.globals |= {"parts": parts, "style": style, "code_style": code_style}
    sections: list[list[str]] = []
    for page, following in zip(pages, [*pages[1:], None], strict=True):
        html = templates.get_template("chapter.html").render(
            page=page, following=following, root="../"
        )
        write_text(study.reports / "book" / f"{page.name}.html", html)
        sections += _sections(page, html)
    # A script, because a page that was opened from a disk may not fetch a file.
    write_text(
        study.reports / "book" / "sections.js", f"const SECTIONS = {json.dumps(sections)};\n"
    )

    front = templates.get_template("front.html").render(
        subject=params.subject,
        companions=[own[0] for own in companions.values()],  # the real chapter, where there is one
        simulated=study.load_json("table/about")["simulated"],
        verdict=verdict.in_words(scores),
        headline=words.headline(scores, words.protocols(params.shuffle, scores)),
        provenance=words.provenance(params, study.load_json("table/about")["simulated"]),
        root="",
    )
    write_text(study.reports / "index.html", front)
    write_text(study.reports / "macros.tex", latex.macros(headline_numbers(study, scores)))


def _read(folder: Path, name: str) -> Page:
    cells = nbformat.read(folder / f"{name}.ipynb", as_version=4).cells
    return Page(name.replace("/", "-"), cells)


def _sections(page: Page, html: str) -> Iterator[list[str]]:
    """Each section's address, heading and text, for the search."""
    main = html.partition("<main>")[2].partition("</main>")[0]
    for part in re.split(r"(?=<h[12] )", main)[1:]:
        soup = BeautifulSoup(part, "html.parser")
        for unread in soup.select("details, script, .anchor-link, .files, .next"):
            unread.decompose()
        heading = soup.select("h1, h2")[0].extract()
        title = page.title if heading.name == "h1" else f"{page.title}: {heading.get_text()}"
        yield [
            f"book/{page.name}.html#{heading['id']}",
            title,
            " ".join(soup.get_text(" ").split()),
        ]
