"""Copy what the chapters drew to reports/, with their links led to each other's copies."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ennui.core.study import Study, input_files, read_json
from ennui.core.writing import write_text, write_whole
from ennui.pipeline import contents
from ennui.pipeline.contents import Chapter

LINK = re.compile(r"(?<!!)\[([^\]]+)\]\(([^):#\s]+\.(?:ipynb|md))(#[^)\s]*)?\)")


def publish(study: Study, parts: Mapping[str, list[Chapter]]) -> None:
    every = [chapter for part in contents.parts(study).values() for chapter in part]
    copies = {chapter.notebook: copy_of(study, chapter) for chapter in reversed(every)}
    for part, chapters in parts.items():
        for chapter in chapters:
            folder = contents.drawn_in(study, part, chapter)
            for kind in ("figures", "tables"):
                for path in filter(Path.is_file, input_files(folder / kind)):
                    write_whole(study.reports / path.relative_to(folder), path.read_bytes())
            copy = copy_of(study, chapter)
            notebook = read_json(folder / copy.relative_to(study.reports))
            for holder, key in _markdown_in(notebook):
                text = _relinked("".join(holder[key]), chapter.notebook, copy, copies)
                holder[key] = text.splitlines(keepends=True)
            write_text(copy, json.dumps(notebook, indent=1, ensure_ascii=False) + "\n")


def copy_of(study: Study, chapter: Chapter) -> Path:
    return study.reports / "chapters" / f"{chapter.name}.ipynb"


def _markdown_in(notebook: dict[str, Any]) -> list[tuple[dict[str, Any], str]]:
    """Typed and computed."""
    cells = notebook["cells"]
    shown = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    typed = [(cell, "source") for cell in cells if cell["cell_type"] == "markdown"]
    return typed + [(data, "text/markdown") for data in shown if "text/markdown" in data]


def _relinked(text: str, source: Path, copy: Path, copies: Mapping[Path, Path]) -> str:
    """A link to anything but a chapter of this book keeps only its words."""

    def relink(link: re.Match[str]) -> str:
        if not (target := copies.get(Path(os.path.normpath(source.parent / link[2])))):
            return link[1]
        address = Path(os.path.relpath(target, copy.parent)).as_posix()
        return f"[{link[1]}]({address}{link[3] or ''})"

    return LINK.sub(relink, text)
