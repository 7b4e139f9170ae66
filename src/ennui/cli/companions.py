"""What `make companions` runs: python -m ennui.companions [STUDY]..., from the repository."""

import sys
from pathlib import Path

from ennui.companions.shared.run import HOME, CompanionRun, data_folder
from ennui.core import lock
from ennui.core.errors import InputError, suggest
from ennui.core.study import Study
from ennui.pipeline.repro import repro


def main(project: Study, asked: list[str]) -> None:
    known = sorted(path.parent.name for path in (project.root / HOME).glob("*/dvc.yaml"))
    if unknown := [name for name in asked if name not in known]:
        raise InputError(f"There is no study {unknown[0]!r}. {suggest(unknown[0], known)}")
    runs = [_with_source(project, name) for name in asked or known]
    for run in runs:
        lock.restore_lockfile(run)
        pipeline = f"{HOME}/{run.name}/dvc.yaml"
        repro(project, None, f"{pipeline}:publish@{run.source}")
        repro(project, None, f"{pipeline}:chapters")

    has_book = (project.reports / "index.html").exists() and (project.results / "table").exists()
    if has_book:
        repro(project, None, "--single-item", "book")
    for run in runs:
        page = f"chapters/{run.name}/{run.source}.ipynb"
        page = f"book/{run.name}-{run.source}.html" if has_book else page
        print(f"{run.name}, on {run.source} data: reports/{page}")
    if not has_book:
        print("`make` binds these chapters into the book.")


def _with_source(project: Study, name: str) -> CompanionRun:
    """Missing data are refused before any study has run."""
    real, simulated = (CompanionRun.of(project, name, source) for source in ("real", "simulated"))
    if not (folder := data_folder()):
        return simulated
    first = real.package.FOLDERS[0]
    if not real.package.PUBLIC and not (folder / first).is_dir():
        print(f"{folder} has no folder {first}, and no such data are public: simulating them.")
        return simulated
    real.data(first)
    return real


if __name__ == "__main__":
    try:
        main(Study(Path.cwd()), " ".join(sys.argv[1:]).replace(",", " ").lower().split())
    except InputError as error:
        sys.exit(f"Error: {error}")
