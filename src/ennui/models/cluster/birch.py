"""BIRCH with two clusters (section 4.2.2)."""

from hashlib import sha256
from typing import Self

import numpy as np
from sklearn.cluster import AgglomerativeClustering, Birch
from sklearn.metrics import pairwise_distances_argmin

from ennui.models.cluster.cf_tree import subcluster_centres
from ennui.models.cluster.clusters import CLUSTERS, ClusterClassifier, cluster_scores
from ennui.models.family import Family, Prediction, Split, one_by_one
from ennui.models.space import Choice, Integer, Real, Settings, Space, without


def space(rows: int, features: int) -> Space:
    return {
        "threshold": Real(1e-4, 1, log=True),
        "branching_factor": Integer(2, 200),
        "compute_labels": Choice(True, False),
    }


def effective(settings: Settings) -> Settings:
    """Naming the clusters needs the training rows' labels, so they are always computed."""
    return without(settings, "compute_labels")


class PicklableBirch(Birch):
    """Forgets the tree, which prediction does not need and which can be too deep to pickle."""

    def fit(self, x: np.ndarray, y: None = None) -> Self:
        super().fit(x)
        del self.root_, self.dummy_leaf_
        return self


def build(settings: Settings, seed: int) -> ClusterClassifier:
    return ClusterClassifier(PicklableBirch(n_clusters=CLUSTERS, **settings))


def scores_by_subcluster(centres: np.ndarray, split: Split) -> np.ndarray:
    """Ward's linkage joins the subclusters, and each row goes with the nearest of them."""
    if len(centres) < CLUSTERS:
        return split.prior()
    clusters = AgglomerativeClustering(CLUSTERS).fit_predict(centres)
    train, test = (pairwise_distances_argmin(x, centres) for x in (split.x_train, split.x_test))
    return cluster_scores(clusters[train], split.y_train, clusters[test])


def predict(settings: Settings, split: Split) -> Prediction:
    """Most small thresholds merge only equal rows, and so end with the same subclusters."""
    centres = subcluster_centres(split.x_train, **settings)
    name = "subclusters", sha256(centres.tobytes()).digest()
    return Prediction(split.shared(name, lambda: scores_by_subcluster(centres, split)))


FAMILY = Family(
    name="birch",
    title="BIRCH",
    paradigm="unsupervised",
    space=space,
    build=build,
    batch=one_by_one(predict),
    effective=effective,
    quadratic="memory",
)
