import json
import pickle

import numpy as np
import pytest
from scipy.stats import ks_2samp
from sklearn.base import clone
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from ennui.models.family import Split
from ennui.models.space import key, without
from ennui.models.trees import forest, tree
from ennui.models.trees.growing import Rules, grow, new_memo, rank, score

both_families = pytest.mark.parametrize(
    "family", [tree.FAMILY, forest.FAMILY], ids=lambda f: f.name
)
both_criteria = pytest.mark.parametrize("criterion", ["gini", "entropy"])


@pytest.fixture(scope="module")
def split(make_split):
    """Continuous, coarse, binary and constant columns."""
    plain, _ = make_split(rows=400)

    def mixed(x):
        return np.column_stack([x[:, :4], x[:, 4:6].round(1), x[:, 6:] > 0.5, np.ones(len(x))])

    return Split(mixed(plain.x_train), plain.y_train, mixed(plain.x_test), plain.seed)


def scores(model, split, **fit):
    return model.fit(split.x_train, split.y_train, **fit).predict_proba(split.x_test)[:, 1]


def assert_same_means(ours, theirs):
    """Each holds a row of test scores for each of many random trees."""
    error = np.sqrt((ours.var(axis=0) + theirs.var(axis=0)) / len(ours))
    assert np.all(np.abs(ours.mean(axis=0) - theirs.mean(axis=0)) <= 4.5 * error + 0.01)


def impurity_after(goes_left, y, weights, entropy):
    total = 0.0
    for side in (goes_left, ~goes_left):
        shares = np.bincount(y[side], weights[side]) / weights[side].sum()
        shares = shares[shares > 0]
        impurity = -shares @ np.log2(shares) if entropy else 1 - shares @ shares
        total += weights[side].sum() * impurity
    return total / weights.sum()


@both_criteria
@pytest.mark.parametrize("spread", [0, 1, 6])
@pytest.mark.parametrize(("min_split", "min_leaf"), [(2, 1), (25, 4)])
def test_every_node_splits_as_well_as_scikit_learn(split, criterion, spread, min_split, min_leaf):
    """Equally good splits are chosen at random, so this compares impurities, node by node."""
    x, y = split.x_train.astype(np.float32).astype(float), split.y_train
    rng = np.random.default_rng(0)
    weights = rng.poisson(1.0, len(y)) * rng.lognormal(0, spread, len(y))
    data, entropy = rank(x, y), criterion == "entropy"
    rules = Rules(entropy, False, len(y), x.shape[1], min_split, min_leaf)
    nodes = grow(data, weights, rules, 0, new_memo(data))
    plain = DecisionTreeClassifier(
        criterion=criterion,
        max_depth=1,
        min_samples_split=min_split,
        min_samples_leaf=min_leaf,
        random_state=0,
    )
    waiting = [(nodes[0], np.flatnonzero(weights))]
    while waiting:
        node, rows = waiting.pop()
        w = weights[rows]
        stump = plain.fit(x[rows], y[rows], sample_weight=w).tree_
        assert node["positive_share"] == pytest.approx(np.average(y[rows], weights=w))
        if node["left"] == 0:
            assert stump.node_count == 1 or len(set(y[rows])) == 1
            continue
        column, threshold = x[rows, node["feature"]], node["threshold"]
        sizes = stump.weighted_n_node_samples
        assert impurity_after(column <= threshold, y[rows], w, entropy) == pytest.approx(
            stump.impurity[1:] @ sizes[1:] / sizes[0], abs=1e-9
        )
        left, right = rows[column <= threshold], rows[column > threshold]
        assert len(rows) >= min_split
        assert min(len(left), len(right)) >= min_leaf
        assert threshold == (x[left, node["feature"]].max() + x[right, node["feature"]].min()) / 2
        waiting += [(nodes[node["left"]], left), (nodes[node["left"] + 1], right)]
    assert len(nodes) > 10


@both_criteria
@pytest.mark.parametrize("depth", [1, 2, 3])
def test_a_tree_without_ties_predicts_as_scikit_learn(make_split, criterion, depth):
    split, _ = make_split(rows=2000)
    settings = {"criterion": criterion, "splitter": "best", "max_depth": depth}
    [[prediction]] = tree.FAMILY.batch([settings], [split])
    assert prediction.score == pytest.approx(scores(DecisionTreeClassifier(**settings), split))


@both_criteria
@pytest.mark.parametrize(("splitter", "depth"), [("random", 1), ("random", 4), ("best", 9)])
def test_random_trees_are_distributed_as_scikit_learns(split, criterion, splitter, depth):
    settings = {"criterion": criterion, "splitter": splitter, "max_depth": depth}
    ours, theirs = (
        np.array([scores(model(**settings, random_state=seed), split) for seed in range(200)])
        for model in (tree.TreeClassifier, DecisionTreeClassifier)
    )
    assert_same_means(ours, theirs)
    assert ours.std(axis=0).mean() == pytest.approx(theirs.std(axis=0).mean(), rel=0.15)


@pytest.mark.parametrize("number", range(12))
def test_forests_are_distributed_as_scikit_learns(split, random_candidates, number):
    settings = random_candidates(forest.FAMILY, split, 12)[number] | {"n_estimators": 300}
    model = forest.FAMILY.build(settings, 0).fit(split.x_train, split.y_train)
    plain = RandomForestClassifier(**settings, random_state=0).fit(split.x_train, split.y_train)
    assert_same_means(
        np.array([score(nodes, split.x_test, settings["max_depth"]) for nodes in model.trees_]),
        np.array([each.predict_proba(split.x_test)[:, 1] for each in plain]),
    )
    sizes = [len(nodes) for nodes in model.trees_]
    assert ks_2samp(sizes, [each.tree_.node_count for each in plain]).pvalue > 0.001


def test_a_constant_feature_uses_up_a_draw_but_never_ends_the_search():
    """The telling feature is drawn before the useless one half the time, and in 2 of 3 pairs."""
    y = np.arange(40) % 2
    x = np.column_stack([np.zeros(40), y, np.arange(40) // 2])
    for draws, expected in [(1, 1 / 2), (2, 2 / 3)]:
        model = forest.ForestClassifier(2000, max_depth=1, max_features=draws, bootstrap=False)
        roots = np.array([nodes[0] for nodes in model.fit(x, y).trees_])
        assert roots["left"].all()
        assert np.mean(roots["feature"] == 1) == pytest.approx(expected, abs=0.04)


@both_criteria
def test_the_memo_changes_no_tree(split, criterion):
    data = rank(split.x_train, split.y_train)
    rules, memo = Rules(criterion == "entropy", False, 9, 5), new_memo(data, 64)
    for seed in range(60):
        weights = 1.0 + np.arange(len(split.y_train)) % (1 + seed % 3)
        alone = grow(data, weights, rules, seed, new_memo(data))
        assert np.array_equal(grow(data, weights, rules, seed, memo), alone)


@both_families
def test_batch_scores_the_model_that_build_gives(family, split, random_candidates):
    candidates = [json.loads(key(c)) for c in random_candidates(family, split, 20)]
    for settings, [prediction] in zip(candidates, family.batch(candidates, [split]), strict=True):
        model = clone(family.build(settings, split.seed))
        assert np.array_equal(prediction.score, scores(model, split))
        restored = pickle.loads(pickle.dumps(model))
        assert np.array_equal(restored.predict(split.x_test), prediction.score > 0.5)


def test_effective_keeps_the_forest(split):
    settings = forest.ForestClassifier(5, min_samples_leaf=8, bootstrap=False, max_samples=9)
    settings = without(settings.get_params(), "random_state")
    reduced = forest.effective(settings)
    assert reduced == forest.effective(reduced)
    assert reduced == forest.effective(settings | {"min_samples_split": 16, "max_samples": 50})
    [[full], [short]] = forest.FAMILY.batch([settings, reduced], [split])
    assert np.array_equal(full.score, short.score)


@pytest.mark.parametrize("splitter", ["best", "random"])
def test_reweighted_gives_the_trees_of_adaboost(split, splitter):
    settings = {"criterion": "entropy", "splitter": splitter, "max_depth": 3}
    boosted = AdaBoostClassifier(
        tree.FAMILY.build(settings, 0), n_estimators=10, random_state=split.seed
    ).fit(split.x_train, split.y_train)
    refit, weights = tree.reweighted(settings, split), np.ones(len(split.y_train))
    assert len(boosted) == 10
    for member, say in zip(boosted, boosted.estimator_weights_, strict=True):
        train, test = refit(weights / weights.sum())
        assert np.array_equal(train, member.predict(split.x_train))
        assert np.array_equal(test, member.predict(split.x_test))
        weights *= np.exp(say * (train != split.y_train))


@both_families
@pytest.mark.parametrize("columns", [[0], [8], [6, 7, 8]], ids=["one", "constant", "duplicates"])
def test_a_small_awkward_split_gets_valid_scores(family, split, random_candidates, columns):
    y = (np.arange(20) == 3).astype(int)
    small = Split(split.x_train[:20, columns].copy(), y, split.x_test[:, columns].copy(), 1)
    for [prediction] in family.batch(random_candidates(family, split, 20), [small]):
        assert prediction.score.shape == (len(small.x_test),)
        assert np.all((prediction.score >= 0) & (prediction.score <= 1))


def test_the_classifier_takes_any_two_labels_and_refuses_bad_input():
    x, model = [[0.0], [1.0], [2.0]], tree.TreeClassifier()
    model.fit(x, ["calm", "calm", "bored"])
    assert model.predict([[1.5], [1.6]]).tolist() == ["calm", "bored"]
    with pytest.raises(ValueError, match="features"):
        model.predict([[1.0, 2.0]])
    with pytest.raises(ValueError, match="two classes"):
        model.fit(x, [0, 1, 2])
    with pytest.raises(ValueError, match="Negative"):
        model.fit(x, [0, 1, 1], sample_weight=[1, -1, 1])
    with pytest.raises(ValueError, match="gini"):
        tree.TreeClassifier(criterion="genie").fit(x, [0, 1, 1])


def test_values_that_scikit_learn_takes_as_equal_are_never_cut_apart():
    x, y = np.array([[0], [4e-8], [0.5], [0.5], [1]]), np.array([0, 1, 0, 0, 1])
    data, rules = rank(x, y), Rules(False, False, max_depth=9, max_features=1)
    grown = grow(data, np.ones(5), rules, 0, new_memo(data))
    expected = DecisionTreeClassifier().fit(x, y).predict_proba(x)[:, 1]
    assert score(grown, x, 9).tolist() == expected.tolist() == [0.5, 0.5, 0, 0, 1]
