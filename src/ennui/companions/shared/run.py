"""One companion study on one source of data: its settings, its input and its tables."""

import importlib
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Self

import pandas as pd

from ennui.companions.shared.settings import HOME, read_settings
from ennui.core.errors import InputError
from ennui.core.params import Params, S
from ennui.core.stamps import digest
from ennui.core.study import Study, write_csv


def data_folder() -> Path | None:
    """It comes from the environment, so that no committed file holds a machine's path."""
    if not (given := os.environ.get("ENNUI_DATA")):
        return None
    if not (folder := Path(given).expanduser()).is_dir():
        raise InputError(f"There is no folder {folder}. Check DATA.")
    return folder


@dataclass(frozen=True)
class CompanionRun(Study):
    """`root` holds the study's dvc.yaml and params.yaml. Each source has folders of its own."""

    main: Study
    source: str  # simulated or real

    @classmethod
    def of(cls, main: Study, name: str, source: str) -> Self:
        return cls(main.root / HOME / name, main, source)

    @property
    def name(self) -> str:
        return self.root.name

    @property
    def simulated(self) -> bool:
        return self.source == "simulated"

    @property
    def package(self) -> ModuleType:
        return importlib.import_module(f"ennui.companions.{self.name}")

    @cached_property
    def params(self) -> Params:
        """The repository's, which say how many workers to use."""
        return self.main.params

    @property
    def results(self) -> Path:
        return self.main.results / "companions" / self.name / self.source

    @property
    def unfinished(self) -> Path:
        """By the companions' code, which the core's checkpoints do not know."""
        code = digest(*sorted(Path(__file__).parents[1].rglob("*.py")))
        return self.results / "unfinished" / code[:12]

    @property
    def reports(self) -> Path:
        return self.main.reports / self.name / self.source

    def settings(self, kind: type[S]) -> S:
        return read_settings(kind, self.name, self.main.root)

    def data(self, name: str) -> Path:
        if not (folder := data_folder()):
            raise InputError(f"Say where the data are: make companions DATA=DIR STUDY={self.name}")
        if not (folder / name).is_dir():
            raise InputError(
                f"{folder} has no folder {name}. docs/{self.name}.md says what to put there."
            )
        return folder / name

    def save_aggregate(self, name: str, table: pd.DataFrame) -> None:
        """Keep a table of aggregates, which will be published. Rows go to `save`."""
        write_csv(self.results / f"{name}.csv", table)
