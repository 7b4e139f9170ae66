"""Each family as the plain library gives it, with none of ennui's solvers or shared work.

The only wrappers name clusters, hide labels and put a Keras model behind `fit` and `predict`.
"""

from typing import Any, Self

import numpy as np
from sklearn.cluster import AgglomerativeClustering, Birch, SpectralClustering
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ennui import models
from ennui.models.classifier import ScoringClassifier
from ennui.models.cluster.agglomerative import SCIPY_NAMES
from ennui.models.cluster.clusters import CLUSTERS, ClusterClassifier
from ennui.models.space import Settings, without


def plain(family_name: str, settings: Settings, seed: int, rows: int = 1) -> Any:
    """From a whole chromosome, or from one without the genes that have no effect.

    The library's AdaBoost divides its base's C by the number of training `rows`, which is undone.
    """
    family = models.get_family(family_name)
    settings = family.fixed | settings
    match family_name:
        case "logistic":
            # The default solver has no L1 penalty.
            solver = "liblinear" if settings["l1_ratio"] else "lbfgs"
            return LogisticRegression(**settings, solver=solver, random_state=seed)
        case "naive_bayes":
            return GaussianNB(**settings)
        case "knn":
            return KNeighborsClassifier(**settings)
        case "svm":
            return SVC(**settings, random_state=seed)
        case "tree":
            return DecisionTreeClassifier(**settings, random_state=seed)
        case "forest":
            return RandomForestClassifier(**family.effective(settings), random_state=seed)
        case "adaboost":
            base = plain(settings["base"], settings["base_settings"], seed)
            if hasattr(base, "C"):
                base.C *= rows
            own = without(settings, "base", "base_settings")
            return AdaBoostClassifier(base, **own, random_state=seed)
        case "agglomerative":
            settings = family.effective(settings)
            clusterer = AgglomerativeClustering(CLUSTERS, **settings)
            return ClusterClassifier(clusterer, SCIPY_NAMES[settings["metric"]])
        case "birch":
            return ClusterClassifier(Birch(n_clusters=CLUSTERS, **family.effective(settings)))
        case "spectral":
            return ClusterClassifier(SpectralClustering(CLUSTERS, **settings, random_state=seed))
        case "kmeans" | "label_propagation" | "label_spreading":
            return family.build(settings, seed)  # already the library's own estimators
        case "ann":
            return KerasNetwork(family.effective(settings), seed)
    raise NotImplementedError(f"Add a plain estimator for {family_name}.")


class KerasNetwork(ScoringClassifier):
    def __init__(self, settings: Settings, seed: int) -> None:
        self.settings = settings
        self.seed = seed

    def fit(self, x: np.ndarray, y: np.ndarray) -> Self:
        from ennui.models.neural.network_backend import keras

        x, labels = self._check_training(x, y)
        keras.backend.clear_session(free_memory=False)
        keras.utils.set_random_seed(self.seed)
        settings, model = self.settings, keras.Sequential([keras.Input(x.shape[1:])])
        for nodes, rate in zip(settings["nodes"], settings["dropout_values"], strict=True):
            model.add(keras.layers.Dense(nodes, activation="relu"))
            if rate:
                model.add(keras.layers.Dropout(rate))
        model.add(keras.layers.Dense(1, activation="sigmoid"))
        optimizer = getattr(keras.optimizers, settings["optimizer"])
        model.compile(optimizer(float(settings["learning_rate"])), "binary_crossentropy")
        model.fit(x, labels, settings["batch_size"], settings["epochs"], verbose=0)
        self.model_ = model
        return self

    def _score(self, x: np.ndarray) -> np.ndarray:
        # Keras's `predict` would first trace a graph, which costs more than it saves here.
        return np.asarray(self.model_(x, training=False))[:, 0]
