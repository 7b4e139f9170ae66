from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier

from ennui import models
from ennui.models.family import Family, Prediction, Split
from ennui.models.space import Choice, Integer, Real
from ennui.search.cache import CandidateCache, FoldResult
from ennui.search.evaluators import FamilyEvaluator, predict
from ennui.search.genetic import Evolution, evolve
from ennui.search.objectives import f1
from ennui.search.tuning import tune

SPACE = {name: Integer(0, 10**9) for name in "abcde"}


def run(plan, space=SPACE, seed=0):
    """The generations, and the chromosomes that were born into each."""
    born = []

    def score(chromosomes):
        born.append(chromosomes)
        return [sum(chromosome.values()) for chromosome in chromosomes]

    return list(evolve(space, score, plan, np.random.default_rng(seed))), born


def search(family, splits, y_test, plan):
    cache = CandidateCache(
        partial(family.candidate, {}), FamilyEvaluator(family, splits, y_test, f1)
    )
    return tune(family.space(*splits[0].x_train.shape), cache, plan, seed=0)


def fresh_genes(plan, seed=0):
    """For each later generation, how many genes of each child no parent had."""
    generations, born = run(plan, seed=seed)
    return [
        [
            sum(child[g] not in {parent.chromosome[g] for parent in parents} for g in SPACE)
            for child in children
        ]
        for parents, children in zip(generations, born[1:], strict=False)
    ]


def test_the_thesis_budget_is_2324_candidates():
    generations, born = run(Evolution())
    assert [len(batch) for batch in born] == [70] + [46] * 49
    assert {len(generation) for generation in generations} == {70}


def test_the_best_24_survive():
    for old, new in pairwise(run(Evolution(generations=6))[0]):
        assert all(individual in new for individual in old[:24])
        assert [i.score for i in new] == sorted((i.score for i in new), reverse=True)


def test_neighbours_in_rank_are_crossed_at_one_point():
    (parents, _), (_, children) = run(Evolution(generations=2, mutation_rate=0))
    for rank in range(23):
        a, b = (list(parents[r].chromosome.values()) for r in (rank, rank + 1))
        twins = [list(child.values()) for child in children[2 * rank : 2 * rank + 2]]
        assert twins in [[a[:cut] + b[cut:], b[:cut] + a[cut:]] for cut in range(6)]


def test_fifteen_in_a_hundred_children_have_one_mutated_gene():
    fresh = np.array(fresh_genes(Evolution(generations=200)))
    assert fresh.max() == 1
    assert fresh.mean() == pytest.approx(0.15, abs=0.015)


def test_fifteen_in_a_hundred_generations_have_one_mutant():
    plan = Evolution(population=10, generations=2000, mutation_per="generation")
    fresh = np.sum(fresh_genes(plan), axis=1)
    assert fresh.max() == 1
    assert fresh.mean() == pytest.approx(0.15, abs=0.03)


def test_the_search_climbs_to_a_known_summit():
    generations, _ = run(Evolution(), {name: Real(0, 1) for name in "abcde"})
    assert generations[0][0].score < 4.5 < 4.8 < generations[-1][0].score


def test_immigrants_replace_the_last_children_with_random_ones():
    fresh = np.array(fresh_genes(Evolution(generations=5, mutation_rate=0, immigrants=0.25)))
    assert (fresh == [0] * 34 + [5] * 12).all()


def test_repeats_are_made_new_until_enough_models_are_tried():
    space = {name: Integer(0, 9) for name in "abc"}
    for novel in (0, 30):
        born = [str(c) for batch in run(Evolution(10, 9, novel=novel), space)[1] for c in batch]
        assert (len(set(born[:30])) == 30) == (novel == 30)
        assert len(set(born)) < len(born) == 10 + 8 * 6


def test_each_distinct_model_is_fitted_once(make_split):
    fitted = []

    def batch(candidates, splits):
        fitted.extend(candidate["level"] for candidate in candidates)
        return [[Prediction(s.x_test[:, 0] * c["level"]) for s in splits] for c in candidates]

    space = {"level": Choice(0.1, 0.5, 1.0), "idle": Integer(0, 1000)}
    family = Family(
        "toy", "Toy", "supervised", lambda *_: space, None, batch, lambda s: {"level": s["level"]}
    )
    split, answers = make_split()
    tuned = search(family, [split], [answers], Evolution(generations=5))
    assert sorted(fitted) == [0.1, 0.5, 1.0]
    assert tuned.best.settings == {"level": 1.0}


@pytest.mark.parametrize(("name", "expected"), [("logistic", 40), ("agglomerative", 10)])
def test_a_search_tries_enough_distinct_models_or_its_whole_space(make_split, name, expected):
    split, answers = make_split()
    tuned = search(models.get_family(name), [split], [answers], Evolution(4, 2, distinct=40))
    assert len(tuned.trials) == expected
    assert tuned.best.score == tuned.generations[-1][0] == max(t.score for t in tuned.trials)


def test_the_best_score_is_the_mean_f1_of_the_plain_estimator(make_split):
    splits, answers = zip(*(make_split(seed=seed) for seed in range(3)), strict=True)
    best = search(models.get_family("knn"), splits, answers, Evolution(7, 3)).best
    plain = [KNeighborsClassifier(**best.settings).fit(s.x_train, s.y_train) for s in splits]
    scores = [
        f1_score(y, m.predict(s.x_test)) for m, s, y in zip(plain, splits, answers, strict=True)
    ]
    assert best.score == pytest.approx(np.mean(scores))


def test_a_split_with_one_class_predicts_that_class(make_split, random_candidates):
    split, _ = make_split()
    lone = Split(split.x_train, np.ones_like(split.y_train), split.x_test, 0)
    family = models.get_family("logistic")
    [[first, second]] = predict(family, random_candidates(family, split, 1), [lone, split])
    assert set(first.score) == {1.0}
    assert second.score.max() < 1


def test_a_candidate_without_a_score_ranks_below_any_with_one():
    folds = {
        "undefined": [FoldResult(), FoldResult()],
        "failed": [FoldResult(1.0), FoldResult(error="ValueError: no")],
        "negative": [FoldResult(-3.0), FoldResult()],
    }
    cache = CandidateCache(lambda c: (c["kind"], c), lambda new: [folds[c["kind"]] for c in new])
    result = tune({"kind": Choice(*folds)}, cache, Evolution(4, 1, distinct=3), seed=0)
    assert (result.best.settings, result.best.score) == ({"kind": "negative"}, -3)
    assert sum(np.isnan(trial.score) for trial in result.trials) == 2
    assert result.errors == ["ValueError: no"]
