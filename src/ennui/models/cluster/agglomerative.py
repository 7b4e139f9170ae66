"""Agglomerative clustering, cut into two clusters (section 4.2.2)."""

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import AgglomerativeClustering

from ennui.models.cluster.clusters import CLUSTERS, ClusterClassifier, scores_by_nearest_row
from ennui.models.family import Family, Prediction, Split, one_by_one
from ennui.models.space import Choice, Settings, Space

SYNONYMS = {"l1": "manhattan", "l2": "euclidean"}
SCIPY_NAMES = {"euclidean": "euclidean", "manhattan": "cityblock", "cosine": "cosine"}


def space(rows: int, features: int) -> Space:
    return {
        "linkage": Choice("average", "complete", "single", "ward"),
        "metric": Choice("euclidean", "l1", "l2", "manhattan", "cosine"),
    }


def effective(settings: Settings) -> Settings:
    """Ward's linkage is defined for Euclidean distance only."""
    metric = "euclidean" if settings["linkage"] == "ward" else settings["metric"]
    return settings | {"metric": SYNONYMS.get(metric, metric)}


def cosine_matrix(x: np.ndarray) -> np.ndarray:
    """The library's own "cosine" refuses a row of zeros."""
    return squareform(np.nan_to_num(pdist(x, "cosine"), copy=False, nan=1.0))


def build(settings: Settings, seed: int) -> ClusterClassifier:
    metric = settings["metric"]
    clusterer = AgglomerativeClustering(
        CLUSTERS,
        linkage=settings["linkage"],
        metric=cosine_matrix if metric == "cosine" else metric,
    )
    return ClusterClassifier(clusterer, SCIPY_NAMES[metric])


def predict(settings: Settings, split: Split) -> Prediction:
    model = build(settings, split.seed)
    clusters = model.clusterer.fit_predict(split.x_train)
    return Prediction(scores_by_nearest_row(clusters, split, model.metric))


FAMILY = Family(
    name="agglomerative",
    title="Agglomerative clustering",
    paradigm="unsupervised",
    space=space,
    build=build,
    batch=one_by_one(predict),
    effective=effective,
    quadratic="memory",
)
