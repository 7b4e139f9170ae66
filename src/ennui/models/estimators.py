"""Any scikit-learn estimator as a model to search."""

from collections.abc import Mapping
from typing import Any

from sklearn.base import clone

from ennui.models.family import check_settings
from ennui.models.space import Settings, Space, as_gene


def checked_space(estimator: Any, space: Mapping[str, Any]) -> Space:
    # A step that is itself searched brings parameters that the estimator does not yet have.
    own = [name for name in space if str(name).rpartition("__")[0] not in space]
    check_settings(type(estimator).__name__, own, estimator.get_params())
    return {name: as_gene(name, values) for name, values in space.items()}


def configured(estimator: Any, settings: Settings, seed: int) -> Any:
    """An unfitted copy with these settings, and the seed wherever it has none of its own."""
    model = clone(estimator).set_params(**clone(settings, safe=False))
    seeds = {
        name: seed
        for name, value in model.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    return model.set_params(**seeds)
