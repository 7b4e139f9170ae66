"""The executed notebooks as a site that needs no network."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

import nbformat
import pandas as pd
from bs4 import BeautifulSoup
from jinja2 import Environment, PackageLoader
from nbconvert.filters import Highlight2HTML, markdown2html_mistune
from pygments.formatters import HtmlFormatter

from ennui.core.study import Study
from ennui.core.writing import write_text
from ennui.pipeline import contents
from ennui.pipeline.book.numbers import headline_numbers
from ennui.pipeline.book.publish import LINK, copy_of, publish
from ennui.pipeline.contents import Chapter
from ennui.plots import style, words
from ennui.report import latex, verdict

COMPANIONS = "Companion studies"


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
    chapters = contents.parts(study)
    publish(study, chapters)
    parts = _parts_of_book(study, chapters, set(scores.dropna(subset="approach")["model"]))
    pages = [page for part in parts.values() for page in part]
    companions = {page.name.partition("-")[0]: page for page in reversed(parts.get(COMPANIONS, []))}

    templates = Environment(loader=PackageLoader(__name__, "."), autoescape=True, trim_blocks=True)
    templates.filters |= {"markdown": _markdown, "python": Highlight2HTML("python")}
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

    named, simulated = words.with_names(scores), study.load_json("table/about")["simulated"]
    verdicts = study.load("verdict/verdicts").set_index("question")
    rivals = study.load_json("verdict/about")["facts"]["rivals"]
    front = templates.get_template("front.html").render(
        subject=params.subject,
        companions=[*reversed(companions.values())],  # the real chapter, where there is one
        simulated=simulated,
        verdict=verdict.in_words(verdicts, params.subject, rivals=rivals),
        headline=words.headline(named, words.protocols(params.shuffle, scores)),
        provenance=words.provenance(params, simulated),
        root="",
    )
    write_text(study.reports / "index.html", front)
    write_text(study.reports / "macros.tex", latex.macros(headline_numbers(study, scores)))


def _parts_of_book(
    study: Study, chapters: dict[str, list[Chapter]], of_thesis: set[str]
) -> dict[str, list[Page]]:
    """In the thesis's order, and then what goes beyond it."""
    own = [part[0] for name, part in chapters.items() if name.startswith(contents.EXTRA)]

    def standalone(folder: str) -> list[Chapter]:
        home = study.root / "notebooks" / folder
        return [c for c in chapters.get(contents.STANDALONE, []) if c.notebook.is_relative_to(home)]

    parts = {
        "Data": chapters["data"],
        "Lessons": standalone("lessons"),
        "Approaches": chapters["approaches"],
        "The thesis's models": [c for c in chapters["models"] if c.name in of_thesis],
        "Challengers": [c for c in chapters["models"] if c.name not in of_thesis],
        "Results": [*chapters["results"], *standalone("real_data"), *own],
        COMPANIONS: standalone("companions"),
    }
    return {title: [_read(study, c) for c in part] for title, part in parts.items() if part}


def _read(study: Study, chapter: Chapter) -> Page:
    return Page(chapter.flat_name, nbformat.read(copy_of(study, chapter), as_version=4).cells)


def _markdown(text: str) -> str:
    """As HTML, with links to executed notebooks led to their pages."""

    def to_page(link: re.Match[str]) -> str:
        page = link[2].replace("../", "").replace("/", "-").removesuffix(".ipynb")
        return f"[{link[1]}]({page}.html{link[3] or ''})"

    return markdown2html_mistune(LINK.sub(to_page, text))


def _sections(page: Page, html: str) -> Iterator[list[str]]:
    """Each section's address, heading and text, for the search."""
    main = html.partition("<main>")[2].partition("</main>")[0]
    main = re.sub(r'(?s)<details class="code".*?</details>', "", main)
    for part in re.split(r"(?=<h[12] )", main)[1:]:
        soup = BeautifulSoup(part, "html.parser")
        for unread in soup.select("script, .anchor-link, .files, .next"):
            unread.decompose()
        heading = soup.select("h1, h2")[0].extract()
        title = page.title if heading.name == "h1" else f"{page.title}: {heading.get_text()}"
        yield [
            f"book/{page.name}.html#{heading['id']}",
            title,
            " ".join(soup.get_text(" ").split()),
        ]
