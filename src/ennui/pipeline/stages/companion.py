"""Run one stage of a companion study: the module of that name in its package."""

import importlib

from ennui.companions.shared.run import CompanionRun
from ennui.core.study import Study


def run(study: Study, stage: str) -> None:
    own = CompanionRun(study.root)
    importlib.import_module(f"{own.package.__name__}.{stage}").compute(own)
