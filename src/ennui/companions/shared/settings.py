"""A companion's params.yaml, which also gives the defaults of its functions."""

from pathlib import Path

from ennui.core.params import FoldCount, S, Section, read_yaml, validate_as
from ennui.core.template import TEMPLATE

HOME = "notebooks/companions"


class FoldCounts(Section):
    rows: FoldCount
    people: FoldCount
    inner: FoldCount


class FoldsBySource(Section):
    real: FoldCounts
    simulated: FoldCounts

    def __getitem__(self, source: str) -> FoldCounts:
        return getattr(self, source)


def read_settings(kind: type[S], name: str, root: Path = TEMPLATE) -> S:
    """Validate the params.yaml of the companion `name`: by default, the one shipped with ennui."""
    path = f"{HOME}/{name}/params.yaml"
    return validate_as(kind, read_yaml(root / path), path)
