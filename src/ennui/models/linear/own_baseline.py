"""A challenger: stepwise terms of how each row differs from the person's own earlier rows."""

from ennui.models.family import Family, one_by_one
from ennui.models.linear.forward_selection import build, predict, space

FAMILY = Family(
    name="own_baseline",
    title="Relative to one's own past",
    paradigm="supervised",
    space=space,
    build=build,
    batch=one_by_one(predict),
    features="relative",
)
