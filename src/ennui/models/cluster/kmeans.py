"""K-means with two clusters (section 4.2.2)."""

import numpy as np
from sklearn.cluster import KMeans

from ennui.models.cluster.clusters import CLUSTERS, ClusterClassifier, cluster_scores
from ennui.models.cluster.two_means import MAX_ITER, STARTS, TwoMeans, assign
from ennui.models.family import Family, Prediction, Split, one_by_one
from ennui.models.space import Choice, Real, Settings, Space, without


def space(rows: int, features: int) -> Space:
    return {"tol": Real(1e-9, 1, log=True), "algorithm": Choice("lloyd", "elkan")}


def effective(settings: Settings) -> Settings:
    """Elkan's algorithm takes the same steps as Lloyd's."""
    return without(settings, "algorithm")


def build(settings: Settings, seed: int) -> ClusterClassifier:
    return ClusterClassifier(
        KMeans(CLUSTERS, n_init=STARTS, max_iter=MAX_ITER, random_state=seed, **settings)
    )


def predict(settings: Settings, split: Split) -> Prediction:
    runs = split.shared(
        "two means", lambda: TwoMeans(split.x_train, np.random.RandomState(split.seed))
    )
    fit = runs.fit(settings["tol"])
    asked, _ = assign(split.x_test, fit.centres)
    return Prediction(cluster_scores(fit.clusters, split.y_train, asked), fit.converged)


FAMILY = Family(
    name="kmeans",
    title="K-means",
    paradigm="unsupervised",
    space=space,
    build=build,
    batch=one_by_one(predict),
    effective=effective,
)
