"""Clusterers as classifiers: features alone make the clusters, then training labels name them."""

import warnings
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from ennui.models.classifier import ScoringClassifier
from ennui.models.family import Split

CLUSTERS = 2


def cluster_scores(clusters: np.ndarray, y: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """The score of each cluster in `asked`, from the training rows' clusters and labels.

    A cluster is positive when its share of positives is above that of all rows, so one of two
    clusters is positive however rare the class. Clusters that tell nothing give the prior.
    """
    prior = y.mean()
    sizes = np.bincount(clusters, minlength=asked.max() + 1)
    positives = np.bincount(clusters, weights=y, minlength=len(sizes))
    shares = np.divide(positives, sizes, out=np.full(len(sizes), prior), where=sizes > 0)
    if (shares == prior).all():
        return shares[asked]
    return 0.5 + (shares[asked] - prior) / 2


def nearest_rows(x: np.ndarray, x_train: np.ndarray, metric: str) -> np.ndarray:
    """The first of the nearest training rows. A row of zeros has cosine distance 1 to any."""
    return np.nan_to_num(cdist(x, x_train, metric), copy=False, nan=1.0).argmin(axis=1)


def scores_by_nearest_row(clusters: np.ndarray, split: Split, metric: str) -> np.ndarray:
    nearest = split.shared(
        ("nearest row", metric), lambda: nearest_rows(split.x_test, split.x_train, metric)
    )
    return cluster_scores(clusters, split.y_train, clusters[nearest])


class ClusterClassifier(ScoringClassifier):
    """Gives a new row the score of its cluster, without refitting.

    If the clusterer cannot predict, that is the cluster of the nearest training row by `metric`.
    """

    def __init__(self, clusterer: Any, metric: str = "euclidean") -> None:
        self.clusterer = clusterer
        self.metric = metric

    def fit(self, X: Any, y: Any) -> Self:
        self.x_, self.y_ = self._check_training(X, y)
        self.clusterer_ = clone(self.clusterer)
        with warnings.catch_warnings():
            # The library warns when it finds only one cluster, which gives the prior here.
            warnings.simplefilter("ignore", ConvergenceWarning)
            self.clusters_ = self.clusterer_.fit_predict(self.x_)
        return self

    def _score(self, x: np.ndarray) -> np.ndarray:
        if hasattr(self.clusterer_, "predict"):
            asked = self.clusterer_.predict(x)
        else:
            asked = self.clusters_[nearest_rows(x, self.x_, self.metric)]
        return cluster_scores(self.clusters_, self.y_, asked)
