"""Write a fingerprint of each stage's code. A stage depends on its own, and on no source file."""

import hashlib
import json
import pkgutil

from ennui import models
from ennui.core.checkpoint import versions
from ennui.core.errors import InputError
from ennui.core.study import FORMAT, MANIFEST, Study, read_json
from ennui.core.writing import write_text
from ennui.models.space import Settings
from ennui.pipeline import contents, stages
from ennui.pipeline.fingerprints import CUSTOM, fingerprint, source_files


def run(study: Study) -> None:
    if (manifest := study.root / MANIFEST).exists() and read_json(manifest)["format"] < FORMAT:
        raise InputError("An earlier ennui made this study. Upgrade it with: ennui run --out .")
    libraries = sorted((name.removesuffix("-cpu"), number) for name, number in versions().items())
    for name, modules in fitting_code(study).items():
        used = f"{fingerprint(*modules)} {libraries}{_own_code(study, name)}"
        write_text(study.results / "code" / name, f"{used}\n")
    for part, own in contents.parts(study).items():
        hashes = "".join(f"{chapter.fingerprint}\n" for chapter in own)
        write_text(study.results / "code" / f"chapters-{part}", hashes)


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
    code["verdict"] += [f"{CUSTOM}.adapter", f"{CUSTOM}.entries"] * bool(_own(study, "verdict"))
    return code


def _own(study: Study, stage: str) -> dict[str, Settings]:
    """The entries of the user's estimators that a stage fits."""
    params = study.params
    own = {name: entry for name, entry in params.models.items() if models.is_custom(entry)}
    if stage == "verdict":
        return own | params.verdict.regressors
    return {name: entry for name, entry in own.items() if stage in (f"search-{name}", "audit")}


def _own_code(study: Study, stage: str) -> str:
    """A hash of the files that define those estimators.

    The verdict's has their entries too, so that it need not depend on all of `models`.
    """
    own = _own(study, stage)
    sources = (models.estimator_sources(entry, study.root) for entry in own.values())
    texts = sorted(path.read_bytes().replace(b"\r\n", b"\n") for each in sources for path in each)
    if own and stage == "verdict":
        texts.append(json.dumps(own, default=str).encode())
    return f" {hashlib.sha256(b''.join(texts)).hexdigest()}" if texts else ""


def _takes_weights(module: str) -> bool:
    """By its text, as importing every family takes seconds."""
    own = (path for path in source_files([module]) if path.stem == module.rpartition(".")[2])
    return any(b"reweighted=" in path.read_bytes() for path in own)
