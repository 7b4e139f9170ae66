"""Label spreading (section 4.2.3): every row blends its own label with its neighbours' beliefs."""

from functools import partial

import numpy as np
from sklearn.semi_supervised import LabelSpreading

from ennui.models.family import Family, Prediction, Split, one_by_one
from ennui.models.graphs import weights
from ennui.models.semi_supervised.propagation import (
    FIXED,
    GENES,
    effective,
    gather,
    iterate,
    known_labels,
    vote,
    with_hidden_labels,
)
from ennui.models.space import Real, Settings, Space


def space(rows: int, features: int) -> Space:
    """The library refuses an alpha of exactly 0 or 1."""
    return {**GENES, "alpha": Real(0.001, 0.999)}


def predict(settings: Settings, split: Split) -> Prediction:
    graph = weights(settings, split, split.x_train, "train")
    loops = graph.diagonal().nonzero()[0]
    graph[loops, loops] = 0
    degrees = graph.sum(axis=0)
    scale = 1 / np.sqrt(np.where(degrees == 0, 1, degrees))
    known, alpha = known_labels(settings, split), settings["alpha"]
    kept, spread = (1 - alpha) * known, alpha * scale
    beliefs, converged = iterate(
        lambda now: kept + spread * gather(graph, scale * now), known, settings
    )
    return vote(beliefs, converged, settings, split)


FAMILY = Family(
    name="label_spreading",
    title="Label spreading",
    paradigm="semi-supervised",
    space=space,
    build=partial(with_hidden_labels, LabelSpreading),
    batch=one_by_one(predict),
    effective=effective,
    fixed=FIXED,
    quadratic="memory",
)
