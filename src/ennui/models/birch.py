"""BIRCH with two clusters (section 4.2.2)."""

from sklearn.cluster import Birch

from ennui.models.shared.clusters import CLUSTERS, ClusterClassifier
from ennui.models.shared.family import Family, Prediction, Split, one_by_one
from ennui.models.shared.space import Choice, Integer, Real, Settings, Space, without


def space(rows: int, features: int) -> Space:
    return {
        "threshold": Real(1e-4, 1, log=True),
        "branching_factor": Integer(2, 200),
        "compute_labels": Choice(True, False),
    }


def effective(settings: Settings) -> Settings:
    """Naming the clusters needs the training rows' labels, so they are always computed."""
    return without(settings, "compute_labels")


def build(settings: Settings, seed: int) -> ClusterClassifier:
    return ClusterClassifier(Birch(n_clusters=CLUSTERS, **settings))


def predict(settings: Settings, split: Split) -> Prediction:
    model = build(settings, split.seed).fit(split.x_train, split.y_train)
    return Prediction(model.predict_proba(split.x_test)[:, 1])


FAMILY = Family(
    name="birch",
    title="BIRCH",
    paradigm="unsupervised",
    space=space,
    build=build,
    batch=one_by_one(predict),
    effective=effective,
    quadratic=True,
)
