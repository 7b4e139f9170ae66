"""Agglomerative clustering, cut into two clusters (section 4.2.2)."""

import numpy as np
from scipy.cluster.hierarchy import linkage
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


def pair_distances(x: np.ndarray, metric: str) -> np.ndarray:
    return np.nan_to_num(pdist(x, metric), copy=False, nan=1.0)


def cosine_matrix(x: np.ndarray) -> np.ndarray:
    """The library's own "cosine" refuses a row of zeros."""
    return squareform(pair_distances(x, "cosine"))


def build(settings: Settings, seed: int) -> ClusterClassifier:
    metric = settings["metric"]
    clusterer = AgglomerativeClustering(
        CLUSTERS,
        linkage=settings["linkage"],
        metric=cosine_matrix if metric == "cosine" else metric,
    )
    return ClusterClassifier(clusterer, SCIPY_NAMES[metric])


def last_two_clusters(merges: np.ndarray) -> np.ndarray:
    """Each row's side of the last merge. SciPy's `fcluster` cannot cut between tied merges."""
    rows, pairs = len(merges) + 1, merges[:, :2].astype(int).tolist()
    side = [0] * (2 * rows - 2)
    side[pairs[-1][1]] = 1
    for node in reversed(range(rows, len(side))):
        left, right = pairs[node - rows]
        side[left] = side[right] = side[node]
    return np.array(side[:rows])


def predict(settings: Settings, split: Split) -> Prediction:
    metric = SCIPY_NAMES[settings["metric"]]
    distances = split.shared(("pairs", metric), lambda: pair_distances(split.x_train, metric))
    clusters = last_two_clusters(linkage(distances, settings["linkage"]))
    return Prediction(scores_by_nearest_row(clusters, split, metric))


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
