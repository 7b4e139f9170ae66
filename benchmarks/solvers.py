"""Each solver of ours against the library's: python benchmarks/solvers.py [STUDY]

STUDY is a finished study of the simulated cohort, by default this repository. The thesis's search
(50 generations of 70) runs on one of its ten folds, for each family and approach, to find the
distinct models. Both solvers then fit a sample of those, and their CPU time is extrapolated to
every model and fold. Candidates that share work are sampled together, and the library gets the
same shared work as we do. It also skips its checks of parameters and of finite values.
Each search is also the warm-up that compiles our solver. The whole takes about four CPU-minutes.
"""

import sys
import time
import warnings
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from plain import plain
from sklearn import config_context
from sklearn.cluster import Birch, KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.semi_supervised import LabelPropagation, LabelSpreading
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from ennui import models
from ennui.core.study import APPROACHES, NO_APPROACH, Study, write_csv
from ennui.evaluation.folds import scopes
from ennui.models import graphs
from ennui.models.cluster import spectral, two_means
from ennui.models.cluster.cf_tree import subcluster_centres
from ennui.models.cluster.embedding import embed
from ennui.models.cluster.two_means import STARTS, TwoMeans
from ennui.models.family import Refit, Split
from ennui.models.linear.mixed import Fit, Mixed
from ennui.models.neural.network_backend import keras, tf
from ennui.models.neural.network_training import LANES
from ennui.models.semi_supervised.propagation import hide
from ennui.models.space import Settings, key, without
from ennui.models.svm.kernels import DotProducts
from ennui.models.trees import adaboost
from ennui.pipeline.stages.prepared import rows_for
from ennui.search.genetic import Evolution, evolve

ROOT = Path(__file__).parents[1]
FOLDS = 10

# From a family, its candidates and a split to the CPU seconds of our solver and of the library's.
Timer = Callable[[str, list[Settings], Split], tuple[float, float]]


@dataclass(frozen=True)
class Search:
    split: Split
    candidates: list[Settings]  # distinct, best first


@cache
def search(study: Path, name: str, approach: int) -> Search:
    family, results = models.get_family(name), Study(study)
    fixed = family.fixed
    if name == "adaboost":
        base = boosted_family(approach)
        fixed = {"base": base, "base_settings": search(study, base, approach).candidates[0]}
    scope = scopes(results.load("folds"))[0]
    rows = rows_for(results, name, fixed, approach, scope)
    split, y_test = rows.split(scope.inner[0]), rows.y[scope.inner[0].test]
    tried: dict[str, tuple[float, Settings]] = {}

    def score(chromosomes: Any) -> list[float]:
        candidates = [family.candidate(fixed, genes) for genes in chromosomes]
        new = [settings for known, settings in dict(candidates).items() if known not in tried]
        for settings, [found] in zip(new, family.batch(new, [split]), strict=True):
            tried[key(settings)] = f1_score(y_test, found.score > 0.5), settings
        return [tried[known][0] for known, _ in candidates]

    list(evolve(family.space(*split.x_train.shape), score, Evolution(), np.random.default_rng(0)))
    return Search(replace(split), [c for _, c in sorted(tried.values(), key=lambda t: -t[0])])


def boosted_family(approach: int) -> str:
    """AdaBoost's base in the stored thesis-size search."""
    scores = pd.read_csv(ROOT / "reports" / "thesis_size" / "scores.csv")
    f1 = scores.query("protocol == 'thesis' and metric == 'f1' and approach == @approach")
    ranked = f1.sort_values("value", ascending=False)["model"]
    return next(name for name in ranked if models.get_family(name).reweighted)


def seconds(function: Callable[..., Any], *arguments: Any) -> float:
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def our_seconds(name: str, candidates: list[Settings], split: Split) -> float:
    """`replace` gives a split on which no work has been shared yet."""
    return seconds(models.get_family(name).batch, candidates, [replace(split)])


def against(predict: Callable[[str, Settings, Split], Any]) -> Timer:
    """Times the family's batch, and the library's prediction for each candidate."""

    def timer(name: str, candidates: list[Settings], split: Split) -> tuple[float, float]:
        fresh = replace(split)
        library = sum(seconds(predict, name, settings, fresh) for settings in candidates)
        return our_seconds(name, candidates, split), library

    return timer


def swapping(owner: Any, attribute: str, library: Any) -> Timer:
    """Times the family's batch as it is, and with the library's solver in place of ours."""

    def timer(name: str, candidates: list[Settings], split: Split) -> tuple[float, float]:
        ours = our_seconds(name, candidates, split)
        with patch.object(owner, attribute, library):
            return ours, our_seconds(name, candidates, split)

    return timer


def logistic_model(settings: Settings) -> LogisticRegression:
    """At the default tolerance, which is looser than ours. A scaled intercept is penalised less."""
    if settings["l1_ratio"]:
        return LogisticRegression(
            **settings, solver="liblinear", intercept_scaling=10, random_state=0
        )
    return LogisticRegression(**settings, solver="newton-cholesky", warm_start=True)


def centred(split: Split) -> list[np.ndarray]:
    mean = split.x_train.mean(axis=0)
    return [split.x_train - mean, split.x_test - mean]


def logistic(name: str, settings: Settings, split: Split) -> np.ndarray:
    train, test = split.shared("centred", lambda: centred(split))
    return logistic_model(settings).fit(train, split.y_train).decision_function(test)


def kernels(settings: Settings, split: Split) -> list[np.ndarray]:
    dots = split.shared(
        "dots", lambda: [DotProducts(x, split.x_train) for x in (split.x_train, split.x_test)]
    )
    return split.shared(key(without(settings, "C")), lambda: [d.kernel(settings) for d in dots])


def svm_model(settings: Settings) -> SVC:
    return SVC(kernel="precomputed", C=settings["C"], max_iter=settings["max_iter"])


def svm(name: str, settings: Settings, split: Split) -> np.ndarray:
    train, test = kernels(settings, split)
    return svm_model(settings).fit(train, split.y_train).decision_function(test)


def tree(name: str, settings: Settings, split: Split) -> np.ndarray:
    """One full tree holds every depth."""

    def grow() -> Any:
        model = DecisionTreeClassifier(**without(settings, "max_depth"), random_state=split.seed)
        return model.fit(split.x_train, split.y_train).tree_, model.decision_path(split.x_test)

    nodes, paths = split.shared(key(without(settings, "max_depth")), grow)
    stops = np.minimum(paths.indptr[:-1] + settings["max_depth"], paths.indptr[1:] - 1)
    return nodes.value[paths.indices[stops], 0, 1]


def forest(name: str, settings: Settings, split: Split) -> np.ndarray:
    model = plain(name, settings, split.seed)
    return model.fit(split.x_train, split.y_train).predict_proba(split.x_test)


def boosted_base(settings: Settings, split: Split) -> Refit:
    """AdaBoost's base from the library. An SVM keeps its kernel from round to round."""
    base, train, test = settings["base_settings"], split.x_train, split.x_test
    if settings["base"] == "svm":
        model, (train, test) = svm_model(base), kernels(base, split)
    elif settings["base"] == "logistic":
        model, (train, test) = logistic_model(base), centred(split)
    else:
        model = plain(settings["base"], base, split.seed)

    def refit(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        model.fit(train, split.y_train, sample_weight=weights)
        return model.predict(train), model.predict(test)

    return refit


def lloyd_steps(x: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The library's centres after each step, so that one run serves every tolerance."""
    path = [start]
    while len(path) < 2 or not np.allclose(path[-1], path[-2], rtol=0, atol=1e-12):
        path.append(KMeans(2, init=path[-1], max_iter=1).fit(x).cluster_centers_)
    return np.array(path)


def spectral_kmeans(name: str, candidates: list[Settings], split: Split) -> tuple[float, float]:
    """Only the clustering of each embedding is timed."""
    ours = library = 0.0
    for settings in candidates:
        if settings["assign_labels"] == "kmeans" and settings["n_components"] > 1:
            x = embed(spectral.graph(split, *graph_of(settings)), settings["n_components"])
            ours += seconds(lambda x: TwoMeans(x, np.random.RandomState(0)).fit(1e-4), x)
            library += seconds(KMeans(2, n_init=STARTS, random_state=0).fit, x)
    return ours, library


def graph_of(settings: Settings) -> tuple[str, float]:
    return settings["affinity"], settings.get("gamma") or settings["n_neighbors"]


def cf_tree(name: str, candidates: list[Settings], split: Split) -> tuple[float, float]:
    """Only the tree is timed, as the same code joins its subclusters."""
    ours = library = 0.0
    for settings in candidates:
        ours += seconds(partial(subcluster_centres, **settings), split.x_train)
        library += seconds(
            Birch(**settings, n_clusters=None, compute_labels=False).fit, split.x_train
        )
    return ours, library


def propagation(name: str, settings: Settings, split: Split) -> np.ndarray:
    estimator = LabelSpreading if name == "label_spreading" else LabelPropagation
    model = estimator(
        **without(settings, "hidden", "kernel"),
        kernel=lambda *_: graphs.weights(settings, split, split.x_train, "train"),
    ).fit(split.x_train, hide(split.y_train, settings["hidden"], split.seed))
    return graphs.weights(settings, split, split.x_test, "test") @ model.label_distributions_


def network(name: str, candidates: list[Settings], split: Split) -> tuple[float, float]:
    """Both are compiled by XLA beforehand. Keras takes a whole epoch in one call."""
    family, ours, library = models.get_family(name), 0.0, 0.0
    rows = tf.data.Dataset.from_tensor_slices((np.float32(split.x_train), split.y_train[:, None]))
    for settings in candidates:
        ours += seconds(family.batch, [settings], [split] * LANES) / LANES
        model = family.build(settings, 0).fit(split.x_train, split.y_train).to_keras()
        batches = rows.batch(settings["batch_size"], drop_remainder=True).cache()
        model.compile(
            model.optimizer, model.loss, jit_compile=True, steps_per_execution=len(batches)
        )
        fit = partial(model.fit, batches, shuffle=False, verbose=0)
        fit(epochs=1)
        library += seconds(partial(fit, epochs=settings["epochs"]))
        keras.backend.clear_session(free_memory=False)
    return ours, library


def mixed(self: Mixed, x: np.ndarray, ridge: np.ndarray, start: Fit | None = None) -> Fit:
    """Ridge regression with a column for each person. Each column's scale sets its penalty."""
    scale = 1 / np.sqrt(np.r_[ridge, np.full(len(self.names), self.pull)])
    model = LogisticRegression(solver="newton-cholesky", warm_start=True, tol=1e-6)
    if start:
        weights = np.pad(start.weights[1:], (0, len(ridge) + 1 - len(start.weights)))
        model.coef_ = np.r_[weights, start.offsets][None] / scale
        model.intercept_ = start.weights[:1]
    model.fit(np.hstack([x, self.sums.T.toarray()]) * scale, self.y)
    weights, offsets = np.split(model.coef_[0] * scale, [len(ridge)])
    return Fit(np.r_[model.intercept_, weights], pd.Series(offsets, self.names))


@dataclass(frozen=True)
class Comparison:
    solver: str
    family: str
    timer: Timer
    sample: int | None = None  # how many groups of candidates to time in each approach, or all
    group: Callable[[Settings], Hashable] = key  # candidates that share a fit or a kernel


COMPARISONS = [
    Comparison("newton", "logistic", against(logistic)),
    Comparison("smo", "svm", against(svm), 30, lambda s: key(without(s, "C"))),
    Comparison("growing", "tree", against(tree)),
    Comparison("growing", "forest", against(forest), 8),
    Comparison(
        "growing",
        "adaboost",
        swapping(adaboost, "_refit", boosted_base),
        2,
        lambda s: s["learning_rate"],
    ),
    Comparison("two_means", "kmeans", swapping(two_means, "_lloyd", lloyd_steps)),
    Comparison("two_means", "spectral", spectral_kmeans, 30),
    Comparison("cf_tree", "birch", cf_tree, 10),
    Comparison("propagation", "label_propagation", against(propagation), 100),
    Comparison("propagation", "label_spreading", against(propagation), 100),
    Comparison("network_loop", "ann", network, 2),
    Comparison("mixed", "person_intercepts", swapping(Mixed, "fit", mixed)),
    Comparison("mixed", "stepwise", swapping(Mixed, "fit", mixed)),
    Comparison("mixed", "own_baseline", swapping(Mixed, "fit", mixed)),
]


def measure(study: Path, comparison: Comparison) -> Iterator[dict[str, Any]]:
    """A row for each approach, with the seconds of all its distinct models on all ten folds."""
    name = comparison.family
    for approach in APPROACHES if models.get_family(name).features == "prepared" else [NO_APPROACH]:
        found = search(study, name, approach)
        alike: dict[Hashable, list[Settings]] = {}
        for settings in found.candidates:
            alike.setdefault(comparison.group(settings), []).append(settings)
        groups = list(alike.values())
        chosen = np.random.default_rng(0).permutation(len(groups))[: comparison.sample]
        sample = [settings for index in chosen for settings in groups[index]]
        with config_context(assume_finite=True, skip_parameter_validation=True):
            ours, library = comparison.timer(name, sample, replace(found.split))
        scale = FOLDS * len(groups) / len(chosen)
        yield {
            "solver": comparison.solver,
            "family": name,
            "models": len(found.candidates),
            "models_timed": len(sample),
            "cpu_seconds": ours * scale,
            "library_cpu_seconds": library * scale,
        }


def main(study: Path = ROOT) -> None:
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        rows = [row for comparison in COMPARISONS for row in measure(study, comparison)]
    table = pd.DataFrame(rows).groupby(["solver", "family"], sort=False).sum()
    table["gain"] = table["library_cpu_seconds"] / table["cpu_seconds"]
    write_csv(ROOT / "benchmarks" / "results" / "solvers.csv", table.round(1).reset_index())
    print(table.round(1), f"This took {time.process_time():.0f} CPU-seconds.", sep="\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
