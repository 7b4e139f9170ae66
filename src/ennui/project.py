"""Lay out a study folder and run DVC in it.

A study holds its own copy of the pipeline, the notebooks and the code, so it reruns as it is
after the package has changed. `.ennui.json` records what was copied, which is how a later run
tells an outdated file, which it replaces, from an edited one, which it leaves alone.
"""

import copy
import hashlib
import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ennui import models
from ennui.core.errors import InputError
from ennui.core.params import read_yaml, validate, write_yaml
from ennui.core.study import Study, input_files, read_json, ready, write_json
from ennui.core.workers import SCHEDULER
from ennui.data.sources import read, scale
from ennui.evaluation.folds import assign

FORMAT = 1
MANIFEST, LOCK = ".ennui.json", ".ennui.lock"
PACKAGE = Path(__file__).parent
# A wheel carries the template inside the package. In a checkout, the repository is the template.
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parents[1]
COPIED = [
    "dvc.yaml",
    "data.dvc",
    ".dvcignore",
    ".gitattributes",
    "src/stage.py",
    "data/**/*",
    "notebooks/*.*",
]
WRITTEN = {
    ".dvc/config": b"[core]\n    no_scm = true\n    analytics = false\n    check_update = false\n",
    ".dvc/.gitignore": b"/config.local\n/tmp\n/cache\n",
    ".gitignore": b"/input/\n/results/\n/.ennui.lock\n__pycache__/\n",
}


def run(
    out: Path,
    table: Path | None = None,
    changes: Mapping[str, Any] | None = None,
    scheduler: str | None = None,
) -> Study:
    """Make or update the study in `out`, and run it. `changes` are nested like params.yaml."""
    manifest = _manifest(out)
    params = _parameters(out, table, changes or {})
    out.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(out / LOCK, timeout=0):
            files = _template() | _input(table)
            _copy(out, files, manifest)
            write_yaml(out / "params.yaml", params)
            _repro(out, scheduler)
    except Timeout:
        raise InputError(f"Another run is at work in {out}. Wait for it to end.") from None
    return Study(out)


def _manifest(out: Path) -> dict[str, str]:
    if (out / MANIFEST).exists():
        manifest = read_json(out / MANIFEST)
        if manifest["format"] > FORMAT:
            raise InputError(f"{out} was made by a later version of ennui. Upgrade ennui.")
        return manifest["files"]
    if out.exists() and (not out.is_dir() or any(p.name != LOCK for p in out.iterdir())):
        raise InputError(f"{out} holds other files. Choose a new or an empty folder for --out.")
    return {}


def _parameters(out: Path, table: Path | None, changes: Mapping[str, Any]) -> Any:
    """The study's parameters with the changes made, checked against the data before any work."""
    defaults = read_yaml(TEMPLATE / "params.yaml")
    defaults["extra_chapters"] = []
    existing = (out / "params.yaml").exists()
    params = read_yaml(out / "params.yaml") if existing else copy.deepcopy(defaults)
    before = validate(params)
    changes = dict(changes)
    if "models" in changes:
        _choose_models(params, changes.pop("models"), defaults)

    rating = changes.get("data", {}).get("rating", before.data.rating)
    first_table = table is not None and not before.data.path.startswith("input/")
    if first_table or rating != before.data.rating:
        params["data"]["scale"], params["threshold"], params["subject"] = (
            None,
            None,
            rating or "boredom",
        )
    if table is not None:
        params["data"]["path"] = f"input/{_input_name(table)}"
        reader = "boredomapp" if table.suffix.lower() == ".json" else "csv"
        params["data"]["reader"] = "extrasensory" if table.is_dir() else reader
    _merge(params, changes)

    chosen = validate({**params, "threshold": params["threshold"] or 0})
    reading = read(table or (out if existing else TEMPLATE) / chosen.data.path, chosen.data)
    rescaled = chosen.data.scale != before.data.scale and "threshold" not in changes
    if params["threshold"] is None or rescaled:
        params["threshold"] = sum(scale(reading, chosen.data)) / 2
    assign(reading.table, params["threshold"], chosen.budget.folds, chosen.seed)
    for name, fixed in (chosen.models | chosen.boosters).items():
        models.check(name, fixed)
    return params


def _choose_models(params: Any, names: list[str], defaults: Any) -> None:
    """Keep the settings that the study, or else the template, has for each model."""
    if all(name in defaults["boosters"] for name in names):
        names = ["tree", *names]  # something to boost
    known = {**defaults["models"], **defaults["boosters"], **params["models"], **params["boosters"]}
    params["models"] = {n: known.get(n, {}) for n in names if n not in defaults["boosters"]}
    params["boosters"] = {n: known[n] for n in names if n in defaults["boosters"]}


def _merge(into: Any, changes: Mapping[str, Any]) -> None:
    for name, value in changes.items():
        if isinstance(value, Mapping) and isinstance(into.get(name), Mapping):
            _merge(into[name], value)
        else:
            into[name] = value


def _template() -> dict[str, bytes]:
    paths = {p.relative_to(TEMPLATE).as_posix(): p for glob in COPIED for p in TEMPLATE.glob(glob)}
    for path in PACKAGE.rglob("*"):
        inside = path.relative_to(PACKAGE)
        if path.suffix in (".py", ".html") and inside.parts[0] != "template":
            paths[f"src/ennui/{inside.as_posix()}"] = path
    return {name: path.read_bytes() for name, path in paths.items() if path.is_file()} | WRITTEN


def _input_name(table: Path) -> str:
    """A fixed name: the user's own may name people, and DVC would read `${` in it as a variable."""
    return "table" if table.is_dir() else f"table{table.suffix.lower()}"


def _input(table: Path | None) -> dict[str, bytes]:
    if table is None:
        return {}
    home = Path("input", _input_name(table))
    return {(home / p.relative_to(table)).as_posix(): p.read_bytes() for p in input_files(table)}


def _copy(out: Path, files: dict[str, bytes], manifest: dict[str, str]) -> None:
    def edited(name: str) -> bool:
        path = out / name
        return path.exists() and _hash(path.read_bytes()) not in (
            manifest.get(name),
            _hash(files.get(name, b"")),
        )

    kept = [name for name in files if edited(name)]
    if changed_input := [name for name in kept if name.startswith("input/")]:
        raise InputError(
            f"{out / changed_input[0]} was edited. Run without TABLE to use it, or remove it first."
        )
    if not manifest:
        write_json(out / MANIFEST, {"format": FORMAT, "files": {}})
    new_input = any(name.startswith("input/") for name in files)
    for name in [name for name in manifest if name not in files and not edited(name)]:
        if new_input or not name.startswith("input/"):
            (out / name).unlink(missing_ok=True)
            del manifest[name]
    for name, content in files.items():
        if name in kept:
            if manifest.get(name) != _hash(content):
                print(f"Kept your edited {name}. Remove it to get this version's.")
            continue
        if not (out / name).exists() or (out / name).read_bytes() != content:
            ready(out / name).write_bytes(content)
        manifest[name] = _hash(content)
    write_json(out / MANIFEST, {"format": FORMAT, "files": dict(sorted(manifest.items()))})


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _repro(out: Path, scheduler: str | None) -> None:
    """Stage commands start with `python`, which must be this interpreter."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    environment = {k: v for k, v in os.environ.items() if not k.startswith("DVC_")} | {"PATH": path}
    environment |= {SCHEDULER: scheduler} if scheduler else {}
    if subprocess.run([sys.executable, "-m", "dvc", "repro"], cwd=out, env=environment).returncode:
        raise InputError("A stage failed, for the reason above. Finished stages are kept.")
