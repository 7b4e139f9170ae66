"""Pickles that another process can load, and whose bytes change only when their content does."""

import io
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle

NOT_FOUND = (
    "import sys, importlib.util as u; print(*(n for n in sys.argv[1:] if not u.find_spec(n)))"
)


def dumps(value: Any) -> bytes:
    """Classes and functions that are not installed, as from a notebook, are stored whole."""
    registered = cloudpickle.list_registry_pickle_by_value()
    local = [sys.modules[name] for name in local_modules(list(sys.modules)) - registered]
    for module in local:
        cloudpickle.register_pickle_by_value(module)
    try:
        file = io.BytesIO()
        _StablePickler(file).dump(value)
        return file.getvalue()
    finally:
        for module in local:
            cloudpickle.unregister_pickle_by_value(module)


def local_modules(names: Iterable[str], *, pythonpath: bool = False) -> set[str]:
    """The top-level modules of these imported ones that a new interpreter would not find."""
    doubtful = {name.partition(".")[0] for name in names if not is_installed(name)}
    doubtful = {name for name in doubtful & sys.modules.keys() if not name.startswith("__")}
    if not doubtful:
        return set()
    command = [sys.executable, "-P" if pythonpath else "-PE", "-c", NOT_FOUND, *doubtful]
    found = subprocess.run(command, cwd=sys.prefix, capture_output=True, text=True, check=True)
    return set(found.stdout.split()) & doubtful


def is_installed(module: str) -> bool:
    """Whether an imported module is ennui's, has no file, or lies in Python's own folders."""
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    if not isinstance(file, str) or module.partition(".")[0] == "ennui":
        return True
    standard = module.partition(".")[0] in sys.stdlib_module_names
    return standard or not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)


class _StablePickler(cloudpickle.Pickler):
    """Leaves out what differs between two runs of one notebook, which would repeat a search."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            constants = tuple(_SortedSet(c) if type(c) is frozenset else c for c in value.co_consts)
            code = value.replace(co_filename="<estimator>", co_firstlineno=1, co_consts=constants)
            return self.dispatch_table[CodeType](code)
        reduced = super().reducer_override(value)
        if isinstance(value, type) and isinstance(reduced, tuple):
            make, arguments, *rest = reduced
            return make, tuple(None if _is_random_id(a) else a for a in arguments), *rest
        return reduced


class _SortedSet(frozenset[Any]):
    """Loads as a frozenset. A plain one is written in an order that varies from run to run."""

    def __reduce__(self) -> Any:
        return frozenset, (sorted(self, key=repr),)


def _is_random_id(argument: Any) -> bool:
    """cloudpickle tags each class that it stores with a UUID, and can do without."""
    return isinstance(argument, str) and re.fullmatch("[0-9a-f]{32}", argument) is not None
