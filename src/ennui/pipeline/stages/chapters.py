"""Run the notebooks of one part of the book, side by side, each through papermill."""

import logging
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

from ennui.core.errors import InputError
from ennui.core.study import CHAPTER, CHAPTER_OUT, Study
from ennui.core.writing import write_text
from ennui.pipeline import contents, kernel, reads
from ennui.pipeline.contents import Chapter

logger = logging.getLogger("ennui")
READS = "reads.json"
THESIS_TAG = "thesis"  # of the cells that are left out on a table of another kind


def run(study: Study, part: str) -> None:
    chapters = contents.parts(study)[part]
    wanted = {contents.drawn_in(study, part, chapter) for chapter in chapters}
    for dropped in set(study.results.glob(f"chapters/{part}/*/")) - wanted:
        shutil.rmtree(dropped)
    stale = [chapter for chapter in chapters if not _is_current(study, part, chapter)]
    if not stale and part.startswith(contents.EXTRA):  # whose stage runs every time
        return
    kernel.preload()
    with ThreadPoolExecutor(study.params.jobs or os.cpu_count()) as pool:
        # If none is stale, DVC was told to force this stage.
        drawn = [pool.submit(_draw, study, part, each) for each in stale or chapters]
    for each in drawn:
        each.result()


def _is_current(study: Study, part: str, chapter: Chapter) -> bool:
    record = contents.drawn_in(study, part, chapter) / READS
    return reads.is_current(record, chapter.fingerprint, study.root)


def _draw(study: Study, part: str, chapter: Chapter) -> None:
    from ennui.pipeline import runner  # only now, while the kernels' libraries load on another core

    folder, code = contents.drawn_in(study, part, chapter), chapter.fingerprint
    shutil.rmtree(folder, ignore_errors=True)
    environment = {CHAPTER: chapter.name, CHAPTER_OUT: str(folder)}
    try:
        notebook, read = runner.run_notebook(chapter.notebook, chapter.parameters, environment)
    except InputError as error:
        raise InputError(f"The chapter {chapter.name} failed: {error}") from None
    if part != contents.STANDALONE and not study.load_json("table/about")["boredomapp"]:
        notebook.cells = [c for c in notebook.cells if THESIS_TAG not in c.metadata.get("tags", [])]
    write_text(folder / "chapters" / f"{chapter.name}.ipynb", runner.as_text(notebook))
    reads.record(folder / READS, code, read, study.root)
    logger.info("Ran the chapter %s", chapter.name)
