"""A challenger: a few features and products of two, chosen one at a time."""

from ennui.models.family import Family, one_by_one
from ennui.models.linear.forward_selection import build, predict, space

FAMILY = Family(
    name="stepwise",
    title="Stepwise terms",
    paradigm="supervised",
    space=space,
    build=build,
    batch=one_by_one(predict),
    features="raw",
)
