"""What `make real` runs: python -m ennui.cli.real_data, in the repository."""

import sys
from pathlib import Path

from ennui.cli.progress import showing
from ennui.cli.summary import show
from ennui.companions.shared.run import data_folder
from ennui.core.errors import InputError
from ennui.core.params import read_yaml
from ennui.core.study import Study
from ennui.pipeline import outputs, project, stamps, stored


def main(repository: Study) -> None:
    """Run each study in studies/, keep its aggregate results, and redraw the chapter on them."""
    if not (folder := data_folder()):
        raise InputError("Say where the data are: make real DATA=DIR")
    studies = read_yaml(repository.root / "notebooks" / "real_data" / "params.yaml")["studies"]
    for name, entry in studies.items():
        print(f"Running {entry['title']}, in studies/{name}.", flush=True)
        changes, commit = entry["params"], stamps.commit(repository.root)
        source = folder / changes["data"].pop("path")
        study = project.run(repository.root / "studies" / name, source, changes, show=show)
        with outputs.replacing(repository, [output := f"real_data/{name}"]):
            stamps.publish(study, repository.reports / output, title=entry["title"], commit=commit)
    page = "book/real_data.html" if stored.redraw(repository) else "chapters/real_data.ipynb"
    print(f"The chapter is reports/{page}.")


if __name__ == "__main__":
    try:
        with showing():
            main(Study(Path.cwd()))
    except InputError as error:
        sys.exit(f"Error: {error}")
