"""A challenger: a few features and products of two, chosen one at a time."""

from ennui.models.shared.family import Family, one_by_one
from ennui.models.shared.stepwise import build, predict, space

FAMILY = Family(
    name="stepwise",
    title="Stepwise terms",
    paradigm="supervised",
    space=space,
    build=build,
    batch=one_by_one(predict),
    features="raw",
)
