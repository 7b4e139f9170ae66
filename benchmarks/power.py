"""How often the verdict finds a true effect within a person: python benchmarks/power.py [PART]...

cohort   on the simulated cohort, beside a two-class AUC of the thesis's pipeline
shapes   for effects that are not linear in a few features
plan     the power that pilot studies predict, beside the simulated power
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from studies import Design

from ennui import models
from ennui.core.params import Folds
from ennui.data.simulate import simulate
from ennui.data.table import features
from ennui.evaluation.folds import assign, scopes
from ennui.evaluation.intervals import summarise
from ennui.evaluation.nested import Rows, refitted
from ennui.evaluation.verdict import people
from ennui.evaluation.verdict.answers import Answers
from ennui.evaluation.verdict.candidates import Problem
from ennui.evaluation.verdict.findings import cross_validate, plan_for
from ennui.evaluation.verdict.nested import SELECTED
from ennui.evaluation.verdict.plan import Plan
from ennui.evaluation.verdict.questions import NEW, YES, Scorer
from ennui.search.genetic import Evolution

STUDIES = 100
CHALLENGERS = ["person_intercepts", "stepwise"]  # the pipeline's models that suit this effect
SHAPES = {
    "linear in three features": lambda x: x[:, :3].sum(axis=1) / np.sqrt(3),
    "a threshold": lambda x: ((x[:, 0] > 1) - 0.159) / 0.365,
    "an interaction": lambda x: x[:, 0] * x[:, 1],
    "thirty weak features": lambda x: x[:, :30].sum(axis=1) / np.sqrt(30),
}
PILOTS = {
    "10 features": Design(effect=0.25),
    "40 features, and people differ": Design(50, features=40, effect=0.3, own_effect=0.2),
}
PLANNED = [(12, 25), (20, 25), (40, 10), (12, 50), (30, 25)]  # people, and answers for each


def within_person(table: pd.DataFrame, seed: int) -> tuple[bool, Plan]:
    """Without times, which this question does not use and the others would spend time on."""
    answers = Answers.of(table.assign(time=pd.NaT))
    held_out = cross_validate(Problem(answers, {}, {}), seed)
    verdict = Scorer(answers, held_out).verdicts().loc["within_person"]
    spread = people.spread(answers, held_out[NEW].outer[SELECTED])
    return verdict["answer"] == YES, plan_for(answers, verdict, spread)


def by_two_classes(table: pd.DataFrame, seed: int) -> bool:
    """Whether the selected challenger's `auc_within_person` has an interval above 0.5."""
    assigned, tested = assign(table, 50, Folds(rows=2, outer=5, inner=3), seed), []
    person = pd.factorize(table["person"])[0]
    rows = Rows(features(table), assigned["positive"].to_numpy(int), seed, people=person)
    for scope in (scope for scope in scopes(assigned) if NEW in scope.tests):
        search = (scope.inner, "auc", Evolution(population=2, generations=1), seed)
        best = {name: rows.tune(models.get_family(name), {}, *search).best for name in CHALLENGERS}
        name, [fold] = max(best, key=lambda n: best[n].selection_score), scope.tests[NEW]
        score = refitted(models.get_family(name), best[name].settings, rows, fold)
        tested.append(assigned.iloc[fold.test].assign(fold=fold.name, score=score, predicted=False))
    return summarise(pd.concat(tested)).set_index("metric").loc["auc_within_person", "low"] > 0.5


def on_cohort(seed: int) -> list[dict[str, object]]:
    """The first so many people of two cohorts of 66."""
    both = [simulate(2 * seed + number, moment_effect=0.5).table() for number in (0, 1)]
    table = pd.concat([t.assign(person=f"{n}" + t["person"]) for n, t in enumerate(both)])
    rules = {"verdict": lambda *study: within_person(*study)[0], "two classes": by_two_classes}
    return [
        {"rule": rule, "people": count, "power": rules[rule](_first(table, count), seed)}
        for rule, counts in {"verdict": (33, 66), "two classes": (66, 132)}.items()
        for count in counts
    ]


def _first(table: pd.DataFrame, count: int) -> pd.DataFrame:
    return table[pd.factorize(table["person"])[0] < count].reset_index(drop=True)


def on_shapes(seed: int) -> list[dict[str, object]]:
    found = []
    for name, shape in SHAPES.items():
        design = Design(60, features=40, effect=0.25, shape=shape)
        yes, _ = within_person(design.draw(np.random.default_rng([seed, 100])), seed)
        found.append({"effect": name, "power": yes})
    return found


def on_plans(seed: int) -> list[dict[str, object]]:
    found, rng = [], np.random.default_rng([seed, 200])
    for name, pilot in PILOTS.items():
        _, plan = within_person(pilot.draw(rng), seed)
        for count, answers in PLANNED:
            yes, _ = within_person(replace(pilot, people=count, answers=answers).draw(rng), seed)
            keys = {"pilot": name, "people": count, "answers": answers}
            found.append(keys | {"power": yes, "predicted": float(plan.power(count, answers))})
    return found


PARTS: dict[str, Callable[[int], list[dict[str, object]]]] = {
    "cohort": on_cohort,
    "shapes": on_shapes,
    "plan": on_plans,
}


def main(*parts: str) -> None:
    for part in parts or PARTS:
        each = Parallel(-1)(delayed(PARTS[part])(seed) for seed in range(STUDIES))
        found = pd.DataFrame([row for rows in each for row in rows])
        cases = found.groupby(list(found.columns[: found.columns.get_loc("power")]), sort=False)
        table = cases.mean().assign(studies=cases.size())
        if "predicted" in found:  # one pilot's prediction is as unsure as its estimate
            table["predicted_sd"] = cases["predicted"].std()
        table.round(3).to_csv(Path(__file__).parent / "results" / f"power_{part}.csv")
        print(table.round(3).to_string(), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
