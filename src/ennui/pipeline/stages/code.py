"""Write a fingerprint of each stage's code. A stage depends on its own, and on no source file."""

import hashlib
import pkgutil

from ennui import models
from ennui.core.checkpoint import versions
from ennui.core.study import Study
from ennui.core.writing import write_text
from ennui.pipeline import stages
from ennui.pipeline.fingerprints import CUSTOM, fingerprint, imports_of_notebook, source_files


def run(study: Study) -> None:
    libraries = sorted((name.removesuffix("-cpu"), number) for name, number in versions().items())
    for name, modules in fitting_code(study).items():
        own = _own_code(study, name)
        write_text(study.results / "code" / name, f"{fingerprint(*modules)} {libraries}{own}\n")
    for name, modules in drawing_code(study).items():
        write_text(study.results / "code" / name, f"{fingerprint(*modules)}\n")


def fitting_code(study: Study) -> dict[str, list[str]]:
    """Each stage's module, and the families that it loads by name."""
    names = [module.name for module in pkgutil.iter_modules(stages.__path__)]
    code = {name: [f"{stages.__name__}.{name}"] for name in names}
    families = models.modules()
    own = [name for name, entry in study.params.models.items() if models.is_custom(entry)]
    families = families | dict.fromkeys(own, f"{CUSTOM}.adapter")
    listed = [families[name] for name in study.params.all_models if name in families]
    boostable = [module for module in listed if _takes_weights(module)]
    for name in study.params.all_models:
        family = [families[name]] if name in families else []
        bases = boostable if name in study.params.boosters else []
        code[f"search-{name}"] = [*code["search"], *family, *bases]
    code["targets"] += [families["svm"]]
    code["audit"] += listed
    return code


def drawing_code(study: Study) -> dict[str, list[str]]:
    runner = f"{stages.__name__}.chapter"
    notebooks = [
        path for path in study.root.glob("notebooks/**/*.ipynb") if "." not in path.parent.name
    ]
    chapters = {f"chapter-{path.stem}": [runner, *imports_of_notebook(path)] for path in notebooks}
    return chapters | {"book": [f"{stages.__name__}.book"]}


def _own_code(study: Study, stage: str) -> str:
    """A hash of the files that define the user's estimators that a stage fits."""
    fitted = [name for name in study.params.models if stage in (f"search-{name}", "audit")]
    sources = (models.estimator_sources(study.params.entry(name), study.root) for name in fitted)
    texts = sorted(path.read_bytes().replace(b"\r\n", b"\n") for own in sources for path in own)
    return f" {hashlib.sha256(b''.join(texts)).hexdigest()}" if texts else ""


def _takes_weights(module: str) -> bool:
    """By its text, as importing every family takes seconds."""
    own = (path for path in source_files([module]) if path.stem == module.rpartition(".")[2])
    return any(b"reweighted=" in path.read_bytes() for path in own)
