"""Run one study of notebooks/real_data/params.yaml, and keep its aggregate results."""

import os
from pathlib import Path

from ennui.core.errors import InputError
from ennui.core.params import read_yaml
from ennui.core.stamps import commit
from ennui.core.study import Study
from ennui.pipeline import outputs, project
from ennui.pipeline.stages import stamps


def run(main: Study, name: str) -> None:
    if not (folder := os.environ.get("ENNUI_DATA")):
        raise InputError("Say where the data are: make real DATA=DIR")
    entry = read_yaml(main.root / "notebooks" / "real_data" / "params.yaml")["studies"][name]
    changes, made_at = entry["params"], commit(main.root)
    source = Path(folder, changes["data"].pop("path")).expanduser()
    study = project.run(main.root / "studies" / name, source, changes)
    with outputs.replacing(main, [output := f"real_data/{name}"]):
        stamps.publish(study, main.reports / output, title=entry["title"], commit=made_at)
