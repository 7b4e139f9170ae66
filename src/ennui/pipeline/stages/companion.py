"""Run one step of a companion study: the module of that name in its package."""

import importlib

from ennui.companions.shared import stamp
from ennui.companions.shared.run import CompanionRun
from ennui.core import lock
from ennui.core.study import Study

COMMON = {"input": stamp.note_input, "publish": stamp.publish}


def run(main: Study, name: str, step: str, source: str) -> None:
    own = CompanionRun.of(main, name, source)
    lock.start_stage(own)
    (COMMON.get(step) or importlib.import_module(f"ennui.companions.{name}.{step}").compute)(own)
