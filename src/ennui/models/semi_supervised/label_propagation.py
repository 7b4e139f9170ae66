"""Label propagation (section 4.2.3): hidden rows take their neighbours' labels, known rows stay."""

from functools import partial

from sklearn.semi_supervised import LabelPropagation

from ennui.models.family import Family, Prediction, Split, one_by_one
from ennui.models.graphs import weights
from ennui.models.semi_supervised.propagation import (
    FIXED,
    GENES,
    effective,
    gather,
    iterate,
    known_labels,
    normalise,
    vote,
    with_hidden_labels,
)
from ennui.models.space import Settings


def predict(settings: Settings, split: Split) -> Prediction:
    """Known rows never change, so only the hidden rows' corner of the graph is iterated."""
    beliefs = known_labels(settings, split)
    hidden = ~beliefs.any(axis=0)
    if not hidden.any():
        return vote(beliefs, True, settings, split)
    graph = weights(settings, split, split.x_train[hidden], f"hidden {settings['hidden']}")
    from_known, among_hidden = gather(graph, beliefs), graph[:, hidden]
    beliefs[:, hidden], converged = iterate(
        lambda now: normalise(from_known + gather(among_hidden, now)), beliefs[:, hidden], settings
    )
    return vote(beliefs, converged, settings, split)


FAMILY = Family(
    name="label_propagation",
    title="Label propagation",
    paradigm="semi-supervised",
    space=lambda rows, features: GENES,
    build=partial(with_hidden_labels, LabelPropagation),
    batch=one_by_one(predict),
    effective=effective,
    fixed=FIXED,
    quadratic="memory",
)
