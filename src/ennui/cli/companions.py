"""What `make companions` runs: python -m ennui.cli.companions [STUDY]..., in the repository."""

import sys
from pathlib import Path

from ennui.cli.progress import showing
from ennui.companions.shared.run import CompanionRun, data_folder
from ennui.companions.shared.settings import HOME
from ennui.core.errors import InputError, suggest
from ennui.core.study import Study
from ennui.pipeline import companions, stored


def main(repository: Study, asked: list[str]) -> None:
    known = sorted(path.parent.name for path in (repository.root / HOME).glob("*/dvc.yaml"))
    if unknown := [name for name in asked if name not in known]:
        raise InputError(f"There is no study {unknown[0]!r}. {suggest(unknown[0], known)}")
    runs = [_with_source(repository, name) for name in asked or known]
    for run in runs:
        print(f"Running {run.name} on {run.source} data.", flush=True)
        companions.update(run)

    # Only now, as a chapter may fail on the results that another source stored long ago.
    has_book = stored.redraw(repository)
    for run in runs:
        page = f"chapters/{run.name}/{run.source}.ipynb"
        page = f"book/{run.name}-{run.source}.html" if has_book else page
        print(f"{run.name}, on {run.source} data: reports/{page}")
    if not has_book:
        print("`make` binds these chapters into the book.")


def _with_source(repository: Study, name: str) -> CompanionRun:
    """Choose real or simulated data. Missing data are refused before any study has run."""
    real, simulated = (
        CompanionRun.of(repository, name, source) for source in ("real", "simulated")
    )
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
        with showing():
            main(Study(Path.cwd()), " ".join(sys.argv[1:]).replace(",", " ").lower().split())
    except InputError as error:
        sys.exit(f"Error: {error}")
