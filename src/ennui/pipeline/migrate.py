"""From study format 1, which held a copy of the package, to format 2, which holds none."""

import logging
import shutil
from pathlib import Path

from ennui import models
from ennui.core.params import RETIRED, read_yaml, write_yaml
from ennui.core.study import Study, input_files
from ennui.pipeline import files, outputs, written

logger = logging.getLogger("ennui")


def migrate(study: Study) -> None:
    """Nothing of the user's is deleted. A kill leaves format 1, from which this starts again."""
    if files.format_of(study.root) != 1:
        return
    logger.info("Upgrading the study: from now on it runs the installed ennui, not its own copy.")
    written.save(study, written.load(study))  # while dvc.lock still says what ennui wrote
    _keep_exported_model(study)
    _update_params(study)
    copied, package = files.read_manifest(study.root), study.root / "src" / "ennui"
    code = [study.root / "dvc.yaml", study.root / "src" / "stage.py", *input_files(package)]
    for path in filter(Path.is_file, code):
        name = path.relative_to(study.root).as_posix()
        if "__pycache__" not in path.parts and copied.get(name) != files.sha256(path.read_bytes()):
            copy = outputs.copy_aside(study, path, name)
            logger.info(
                "Set aside %s, which is yours and is no longer run. It is now %s", name, copy
            )
        path.unlink()
    shutil.rmtree(package, ignore_errors=True)
    if package.parent.is_dir() and {path.name for path in package.parent.iterdir()} <= {
        "__pycache__"
    }:
        shutil.rmtree(package.parent)
    files.update(study.root, None)


def _keep_exported_model(study: Study) -> None:
    """The run exports a new one, and the old one may be on people's phones."""
    found = written.files(study, "model")
    copies = [outputs.copy_aside(study, path, name) for name, path in found.items()]
    if copies:
        logger.info("The model that the study exported so far is kept in %s", copies[0].parent)


def _update_params(study: Study) -> None:
    if not (path := study.root / "params.yaml").exists():
        return
    params = read_yaml(path)
    for name in RETIRED:
        params["data"].pop(name, None)
    added = {file.stem for file in study.root.glob("src/ennui/models/*.py")} - set(models.names())
    for section in ("models", "boosters"):
        for name in added & params[section].keys():
            outputs.copy_aside(study, path, "params.yaml")
            del params[section][name]
            logger.info(
                "Your family %s is set aside, with the params.yaml that lists it. To bring it "
                "back, name its estimator's import path under `models`.",
                name,
            )
    params["models"] = params["models"] or {"logistic": {}}
    write_yaml(path, params)
