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
from ennui.core.study import Study, write_csv


def data_folder() -> Path | None:
    """The folder that `make` was given as DATA. No committed file holds a machine's path."""
    if not (given := os.environ.get("ENNUI_DATA")):
        return None
    if not (folder := Path(given).expanduser()).is_dir():
        raise InputError(f"There is no folder {folder}. Check DATA.")
    return folder


@dataclass(frozen=True)
class CompanionRun(Study):
    """A DVC project of its own, in the repository's results/companions/NAME/SOURCE."""

    @classmethod
    def of(cls, main: Study, name: str, source: str) -> Self:
        return cls(main.results / "companions" / name / source)

    @property
    def main(self) -> Study:
        return Study(self.root.parents[3])

    @property
    def name(self) -> str:
        return self.root.parent.name

    @property
    def source(self) -> str:
        """Either "simulated" or "real"."""
        return self.root.name

    @property
    def definition(self) -> Path:
        """The folder of the study's dvc.yaml, params.yaml and notebook."""
        return self.main.root / HOME / self.name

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
        return self.root

    @property
    def unfinished(self) -> Path:
        """Where `ennui.stage` keeps it for any DVC project."""
        return Study(self.root).unfinished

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
