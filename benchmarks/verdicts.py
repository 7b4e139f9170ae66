"""How often the verdict on new people is wrong: python benchmarks/verdicts.py [STUDIES]

Each study draws fresh answers for one of forty simulated cohorts, searches a small set of models in
five by three folds of people, and judges the selected one as the audit does. With a moment effect,
the true AUC is that of the five selected fits on the people of ten other cohorts.
"""

import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from ennui import models
from ennui.core.params import Folds
from ennui.data.simulate import MOMENT_SD, PERSON_SD, moment, simulate
from ennui.data.table import features
from ennui.evaluation.folds import assign, scopes
from ennui.evaluation.intervals import auc_of
from ennui.evaluation.metrics import auc
from ennui.evaluation.nested import Rows, refitted
from ennui.report.verdict import NO, YES, answer
from ennui.search.genetic import Evolution

COHORTS, FRESH, EVER_POSITIVE = 40, 10, 9
FAMILIES = ["person_intercepts", "stepwise"]
PLAN = Evolution(population=2, generations=1)
SCENARIOS = ["no effect", "no effect, nine people ever positive", "the default effect"]


@cache
def cohort(number: int) -> pd.DataFrame:
    return simulate(number).table()


def answers(table: pd.DataFrame, scenario: str, rng: np.random.Generator) -> np.ndarray:
    person, people = pd.factorize(table["person"])
    hidden = PERSON_SD * rng.normal(size=len(people))[person] + rng.normal(size=len(table))
    if scenario == SCENARIOS[1]:
        chosen = rng.choice(np.flatnonzero(np.bincount(person) >= 10), EVER_POSITIVE, replace=False)
        return (hidden > 0) & np.isin(person, chosen)
    return hidden + MOMENT_SD * moment(table) * (scenario == SCENARIOS[2]) > 0


def study(scenario: str, seed: int) -> dict[str, float]:
    rng, table = np.random.default_rng([seed, SCENARIOS.index(scenario)]), cohort(seed % COHORTS)
    others = [cohort(COHORTS + n) for n in range(FRESH)] if scenario == SCENARIOS[2] else []
    y = np.concatenate([answers(each, scenario, rng) for each in (table, *others)]).astype(int)
    assigned = assign(
        table.assign(rating=y[: len(table)]), 0.5, Folds(rows=2, outer=5, inner=3), seed
    )
    everyone, fresh = pd.concat([table, *others], ignore_index=True), np.arange(len(table), len(y))
    people = np.r_[pd.factorize(table["person"])[0], np.full(len(fresh), -1)]
    rows, tested, truths = Rows(features(everyone), y, seed, people=people), [], []
    for scope in (scope for scope in scopes(assigned) if "new_people" in scope.tests):
        winners = {
            name: rows.tune(models.get_family(name), {}, scope.inner, "auc", PLAN, seed).best
            for name in FAMILIES
        }
        name, [fold] = (
            max(winners, key=lambda name: winners[name].selection_score),
            scope.tests["new_people"],
        )
        wider = replace(fold, test=np.r_[fold.test, fresh])
        own, new = np.split(
            refitted(models.get_family(name), winners[name].settings, rows, wider), [len(fold.test)]
        )
        tested.append(assigned.iloc[fold.test].assign(fold=fold.name, score=own))
        truths.append(auc(y[fresh], new) if others else 0.5)
    found, truth = pd.Series(auc_of(pd.concat(tested))), np.mean(truths)
    return {
        "yes": answer(found) == YES,
        "no": answer(found) == NO,
        "covers the truth": found["low"] <= truth <= found["high"],
        "has no interval": pd.isna(found["low"]),
        "width": found["high"] - found["low"],
        "true AUC": truth,
    }


def main(studies: int = 1000) -> None:
    for scenario in SCENARIOS:
        found = Parallel(-1)(delayed(study)(scenario, seed) for seed in range(studies))
        print(
            f"{scenario}, {studies} studies:",
            pd.DataFrame(found).mean().round(3).to_dict(),
            flush=True,
        )


if __name__ == "__main__":
    import verdicts  # so that workers import this file, and keep their cohorts

    verdicts.main(*map(int, sys.argv[1:]))
