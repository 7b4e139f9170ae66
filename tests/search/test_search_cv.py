import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import coo_array
from sklearn import config_context
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.datasets import make_classification, make_regression
from sklearn.exceptions import FitFailedWarning, NotFittedError
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, fbeta_score, hinge_loss, make_scorer
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    StratifiedGroupKFold,
    cross_val_score,
    cross_validate,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler, minmax_scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from ennui import Choice, GeneticSearchCV, InputError, Integer, Real, models
from ennui.evaluation.folds import Fold
from ennui.evaluation.nested import Rows
from ennui.search import pool
from ennui.search.genetic import Evolution

X, Y = make_classification(90, 6, n_informative=4, flip_y=0.1, weights=[0.6], random_state=0)
X = minmax_scale(X)
WORDS = np.array(["absorbed", "bored"])[Y]
PEOPLE = np.arange(90) % 9


def small(estimator, space=None, **options):
    defaults = {"population": 4, "generations": 2, "cv": 3, "random_state": 3}
    return GeneticSearchCV(estimator, space, **defaults | options)


def split_scores(search):
    return np.transpose([search.cv_results_[f"split{i}_test_score"] for i in range(3)])


def plain_scores(search, y, **options):
    build = models.get_family(search.estimator).build
    options = {"cv": 3, "scoring": search.scoring} | options
    return [cross_val_score(build(p, 3), X, y, **options) for p in search.cv_results_["params"]]


@pytest.mark.parametrize(
    "scoring",
    [
        *[None, "f1", "roc_auc", "precision", "recall", "balanced_accuracy", "neg_log_loss"],
        make_scorer(fbeta_score, beta=2),
        make_scorer(hinge_loss, response_method="decision_function", greater_is_better=False),
        lambda model, x, y: -np.abs(model.coef_).sum(),
    ],
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
def test_any_scoring_agrees_with_cross_val_score(scoring):
    search = small("logistic", scoring=scoring).fit(X, Y)
    np.testing.assert_allclose(split_scores(search), plain_scores(search, Y), atol=1e-4)


@pytest.mark.parametrize("name", ["forest", "label_spreading", "kmeans"])
def test_the_model_that_was_scored_is_the_one_refitted(name):
    search = small(name, scoring="f1").fit(X, Y)
    np.testing.assert_allclose(split_scores(search), plain_scores(search, Y))
    again = models.get_family(name).build(search.best_params_, search.seed_).fit(X, Y)
    np.testing.assert_allclose(search.predict_proba(X), again.predict_proba(X))


def test_a_small_space_gives_the_table_of_grid_search():
    grid = {"n_neighbors": [1, 5, 9], "weights": ["uniform", "distance"]}
    search = small(KNeighborsClassifier(), grid, population=40).fit(X, Y)
    reference = GridSearchCV(KNeighborsClassifier(), grid, cv=3).fit(X, Y)
    ours, theirs = (
        pd.DataFrame(s.cv_results_).sort_values(["param_n_neighbors", "param_weights"])
        for s in (search, reference)
    )
    assert list(ours["params"]) == list(theirs["params"])
    np.testing.assert_allclose(ours.filter(like="test_score"), theirs.filter(like="test_score"))
    assert search.best_score_ == reference.best_score_
    assert search.cv_results_["params"][search.best_index_] == search.best_params_
    assert (search.n_splits_, search.n_asked_) == (3, 40 + 26)


@pytest.mark.parametrize(
    ("x", "kernel"),
    [
        (X.tolist(), "rbf"),
        (coo_array(X), "rbf"),
        (pd.DataFrame(X)[::-1], "rbf"),
        (X @ X.T, "precomputed"),
    ],
)
def test_any_container_is_cut_as_in_cross_val_score(x, kernel):
    search = small(SVC(kernel=kernel), {"C": [3]}).fit(x, list(Y))
    [ours] = split_scores(search)
    np.testing.assert_array_equal(ours, cross_val_score(SVC(kernel=kernel, C=3), x, Y, cv=3))


def test_it_is_the_search_that_a_study_runs():
    pairs = list(KFold(3).split(X))
    search = small("knn", cv=pairs, scoring="f1", novel=0, distinct=9).fit(X, Y)
    folds = [Fold(str(number), *pair) for number, pair in enumerate(pairs)]
    plan = Evolution(4, 2, distinct=9)
    study = Rows(pd.DataFrame(X), Y, 0).tune(models.get_family("knn"), {}, folds, "f1", plan, 3)
    assert search.cv_results_["params"] == [trial.settings for trial in study.trials]
    assert split_scores(search).tolist() == [trial.scores for trial in study.trials]


def test_a_regressor():
    x, y = make_regression(60, 4, noise=5, random_state=0)
    search = small(Ridge(), {"alpha": Real(0.01, 100, log=True)}).fit(x, y)
    assert is_regressor(search) and not hasattr(search, "predict_proba")
    best = Ridge(**search.best_params_)
    assert search.best_score_ == pytest.approx(cross_val_score(best, x, y, cv=3).mean())
    assert search.score(x, y) == pytest.approx(best.fit(x, y).score(x, y))


def test_options_can_be_objects_and_unseeded_steps_get_the_seed():
    scalers = Choice(MinMaxScaler(), StandardScaler())
    model = make_pipeline(MinMaxScaler(), DecisionTreeClassifier(splitter="random"))
    search = small(model, {"minmaxscaler": scalers}, population=10).fit(X, Y)
    assert len(search.cv_results_["params"]) == 2
    assert not any(hasattr(scaler, "scale_") for scaler in scalers.options)
    assert search.best_score_ == cross_val_score(search.best_estimator_, X, Y, cv=3).mean()


@pytest.mark.parametrize("scoring", ["f1", "jaccard", "average_precision", "neg_brier_score"])
def test_the_later_of_two_words_is_positive(scoring):
    words, numbers = (small("naive_bayes", scoring=scoring).fit(X, y) for y in (WORDS, Y))
    np.testing.assert_allclose(split_scores(words), split_scores(numbers))
    assert words.score(X, WORDS) == pytest.approx(numbers.score(X, Y))


def test_the_label_one_is_positive_as_in_scikit_learn():
    search = small("naive_bayes", scoring="f1").fit(X, Y + 1)
    np.testing.assert_allclose(split_scores(search), plain_scores(search, Y + 1))


@pytest.mark.filterwarnings("error")
def test_frames_cloning_and_pickling():
    frame = pd.DataFrame(X, columns=list("abcdef"), index=np.arange(90)[::-1])
    search = small("svm", scoring="f1", fixed={"max_iter": 500})
    with pytest.raises(NotFittedError):
        search.predict(frame)
    fitted = pickle.loads(pickle.dumps(clone(search).fit(frame, pd.Series(WORDS))))
    assert is_classifier(fitted) and fitted.get_params() == search.get_params()
    assert list(fitted.feature_names_in_) == list("abcdef")
    assert list(fitted.classes_) == ["absorbed", "bored"]
    assert fitted.best_estimator_.max_iter == 500
    assert fitted.score(frame, WORDS) == f1_score(WORDS, fitted.predict(frame), pos_label="bored")
    with pytest.raises(ValueError, match="feature names"):
        fitted.predict(frame[list("fedcba")])


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
@pytest.mark.parametrize("arguments", [("naive_bayes",), (LogisticRegression(), {"C": [1]})])
def test_scikit_learn_accepts_it_as_an_estimator(arguments):
    check_estimator(small(*arguments, generations=1, cv=2))


def test_nested_in_a_pipeline():
    model = make_pipeline(MinMaxScaler(), small("knn"))
    assert cross_val_score(model, X, WORDS, cv=3, scoring="roc_auc").mean() > 0.7


def test_without_refit_there_is_a_winner_but_no_model():
    search = small("knn").fit(X, Y).set_params(refit=False).fit(X, Y)
    assert search.best_score_ == search.cv_results_["mean_test_score"].max()
    assert not hasattr(search, "predict") and not hasattr(search, "best_estimator_")


def test_groups_stay_on_one_side():
    search = small("knn").fit(X, Y, groups=PEOPLE)
    reference = plain_scores(search, Y, cv=StratifiedGroupKFold(3), groups=PEOPLE)
    np.testing.assert_allclose(split_scores(search), reference)
    with pytest.warns(UserWarning, match="both sides"):
        small("knn", cv=KFold(3).split(X)).fit(X, Y, groups=PEOPLE)
    with pytest.raises(InputError, match="needs 10 groups"):
        small("knn", cv=10).fit(X, Y, groups=PEOPLE)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
def test_an_undefined_fold_is_left_out_of_the_mean():
    folds = [*KFold(2).split(X), (np.arange(40, 90), np.flatnonzero(Y[:40]))]
    search = small("knn", cv=folds, scoring="roc_auc").fit(X, Y)
    scores = split_scores(search)
    assert np.isnan(scores[:, 2]).all()
    np.testing.assert_allclose(search.cv_results_["mean_test_score"], scores[:, :2].mean(axis=1))


def test_failed_candidates_rank_last():
    with pytest.warns(FitFailedWarning, match="1 of 2"):
        search = small(LogisticRegression(), {"C": [-1, 1]}, population=10).fit(X, Y)
    assert search.best_params_ == {"C": 1}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_candidate_that_fails_at_scoring_ranks_last_as_in_grid_search():
    model, grid = KNeighborsClassifier(), {"n_neighbors": [3, 9, 500]}
    with pytest.warns(FitFailedWarning, match="1 of 3.*n_neighbors"):
        search = small(model, grid, population=20).fit(X, Y)
    reference = GridSearchCV(model, grid, cv=3).fit(X, Y)
    ours, theirs = (
        pd.DataFrame(s.cv_results_).sort_values("param_n_neighbors").filter(like="test_score")
        for s in (search, reference)
    )
    np.testing.assert_allclose(ours, theirs)


def test_a_familys_candidate_may_fail_at_scoring_too():
    def picky(y, score):
        if len(set(score)) <= 2:
            raise ValueError("too coarse")
        return 1.0

    scoring = make_scorer(picky, response_method="predict_proba")
    with pytest.warns(FitFailedWarning, match="too coarse"):
        assert small("tree", scoring=scoring, population=20).fit(X, Y).best_score_ == 1


def routed(case):
    """A model, its grid, options for either search, and metadata. Requests need routing on."""
    model, grid, groups = LogisticRegression(), {"C": [0.1, 100]}, {"groups": PEOPLE}
    if case == "splitter":
        return model, grid, {"cv": GroupKFold(3)}, groups
    if case == "alias":
        cv = GroupKFold(3).set_split_request(groups="day")
        return model, grid, {"cv": cv}, groups | {"day": np.arange(90) // 10}
    if case == "estimator":
        options = {"cv": GroupKFold(3), "scoring": "accuracy"}
        return RFECV(model, cv=GroupKFold(2)), {"estimator__C": [0.1, 100]}, options, groups
    scoring = make_scorer(f1_score).set_score_request(sample_weight=True)
    options, weights = {"cv": GroupKFold(3), "scoring": scoring}, {"sample_weight": 1 + PEOPLE}
    return model.set_fit_request(sample_weight=True), grid, options, groups | weights


@pytest.mark.parametrize("case", ["splitter", "alias", "estimator", "weights"])
@pytest.mark.filterwarnings("ignore:cv puts a group")
def test_metadata_is_routed_as_in_grid_search(case):
    with config_context(enable_metadata_routing=True):
        model, grid, options, params = routed(case)
        ours, theirs = (
            cross_validate(search, X, Y, cv=GroupKFold(3), params=params, return_estimator=True)
            for search in (small(model, grid, **options), GridSearchCV(model, grid, **options))
        )
    for one, other in zip(ours["estimator"], theirs["estimator"], strict=True):
        assert sorted(map(list, split_scores(one))) == sorted(map(list, split_scores(other)))
    np.testing.assert_allclose(ours["test_score"], theirs["test_score"])


@pytest.mark.parametrize("cv", [3, GroupKFold(3)])
def test_groups_reach_a_family_through_a_pipeline(cv):
    direct = small("knn", cv=cv).fit(X, Y, groups=PEOPLE)
    with config_context(enable_metadata_routing=True):
        piped = make_pipeline("passthrough", small("knn", cv=cv)).fit(X, Y, groups=PEOPLE)
        small("knn").set_fit_request(groups=True).fit(X, Y, groups=PEOPLE)
    np.testing.assert_array_equal(split_scores(piped[-1]), split_scores(direct))


def test_other_metadata_needs_routing():
    with pytest.raises(InputError, match=r"sample_weight needs .*enable_metadata_routing"):
        small("knn").fit(X, Y, sample_weight=PEOPLE)


def test_workers_stay_alive_and_change_no_result():
    one, two = (small("knn", generations=4, n_jobs=jobs).fit(X, Y) for jobs in (1, 2))
    assert one.cv_results_["params"] == two.cv_results_["params"]
    np.testing.assert_array_equal(split_scores(one), split_scores(two))

    search = small("knn", n_jobs=2, scoring=lambda model, x, y: os.getpid())
    first, second = ({*map(tuple, split_scores(search.fit(X, Y)))} for _ in range(2))
    [owners] = first
    assert first == second and len(set(owners) - {os.getpid()}) == 2


def test_a_worker_that_was_replaced_takes_up_the_search(monkeypatch):
    submit = pool.ProcessPoolExecutor.submit

    def forgetful(worker, function, search, *arguments):
        submit(worker, pool._release, search)
        return submit(worker, function, search, *arguments)

    monkeypatch.setattr(pool.ProcessPoolExecutor, "submit", forgetful)
    one, two = (small("knn", n_jobs=jobs).fit(X, Y) for jobs in (1, 2))
    np.testing.assert_array_equal(split_scores(one), split_scores(two))


@pytest.mark.parametrize(
    ("search", "x", "y", "message"),
    [
        (small("svn"), X, Y, "Did you mean 'svm'"),
        (small("knn"), np.where(X > 0.9, np.nan, X), Y, "NaN"),
        (small("knn"), X, PEOPLE, "two classes"),
        (small("knn"), X, Y * 0, "two classes"),
        (small("svm"), np.tile(X, (60, 1)), np.tile(Y, 60), "at most 5,000"),
        (small("adaboost", fixed={"base": "svm"}), np.tile(X, (60, 1)), np.tile(Y, 60), "5,000"),
        (small("svm", fixed={"iterations": 3}), X, Y, "no setting .*max_iter"),
        (small("knn", scoring="f2"), X, Y, "no scoring called"),
        (small("knn", population=1), X, Y, "population"),
        (small("knn", {"p": [1]}), X, Y, "own space"),
        (small(Ridge()), X, Y, "needs a space"),
        (small(Ridge(), {"alfa": [1]}), X, Y, "no setting 'alfa'. Did you mean 'alpha'"),
        (small(Ridge(), {"alpha": 1}), X, Y, "must be a list"),
        (small(Ridge(), {"alpha": Integer(3, 1)}), X, Y, "lower bound first"),
        (small(Ridge(), {"alpha": Real(0, 1, log=True)}), X, Y, "above 0"),
        (small(Ridge(), {"alpha": Real(0, np.inf)}), X, Y, "finite bounds"),
        (small(KNeighborsClassifier(), {"n_neighbors": [500]}), X, Y, "No candidate.*n_neighbors"),
        (small(Ridge(), {"alpha": [-1]}), X, Y, "No candidate.*alpha"),
    ],
)
def test_mistakes_are_named(search, x, y, message):
    with pytest.raises(InputError, match=message):
        search.fit(x, y)


def test_importing_the_package_loads_no_library():
    code = "import sys, ennui; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
