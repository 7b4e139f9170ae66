"""From a clean table to everything that the verdict finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from ennui.core.errors import InputError
from ennui.core.threads import one_thread
from ennui.evaluation.verdict import nested, people, splits
from ennui.evaluation.verdict.answers import Answers
from ennui.evaluation.verdict.candidates import (
    AVERAGE,
    LAST,
    LINEAR,
    RIVAL,
    RUNNING_MEAN,
    TREES,
    Estimator,
    Problem,
)
from ennui.evaluation.verdict.effects import effects
from ennui.evaluation.verdict.nested import BOTH, PREDICTED, SELECTED, TOTAL, HeldOut
from ennui.evaluation.verdict.plan import Plan, independent_features
from ennui.evaluation.verdict.questions import KNOWN, NAMES, NEW, QUESTIONS, YES, Scorer

FEWEST_SCORED = 4  # people, as in a study on `quick`. They get scores, but no interval.
ALONE, WITHOUT = "alone: ", "without: "


@dataclass(frozen=True)
class Findings:
    verdicts: pd.DataFrame  # indexed by question
    scores: pd.DataFrame
    predictions: pd.DataFrame  # with the table's index
    people: pd.DataFrame  # indexed by the table's `person`
    spread: people.Spread
    effects: pd.DataFrame
    groups: pd.DataFrame
    plan: Plan
    facts: dict[str, Any]  # for the paragraph on methods


def evaluate_table(
    table: pd.DataFrame,
    clock: pd.Series | None = None,
    *,
    groups: Mapping[str, Sequence[str]] | None = None,
    rivals: Sequence[str] = (),
    estimators: Mapping[str, Estimator] | None = None,
    self_reported: Sequence[str] = (),
    seed: int = 0,
    jobs: int = 1,
) -> Findings:
    """`table` is as in `ennui.data.table`. The sequences name its features."""
    answers, groups, estimators = Answers.of(table, clock, rivals), groups or {}, estimators or {}
    problem = Problem(answers, estimators, _subsets(answers, groups))
    held_out = cross_validate(problem, seed, jobs)
    with one_thread():
        scorer, moment = Scorer(answers, held_out), held_out[NEW].outer[SELECTED]
        verdicts, spread = scorer.verdicts(), people.spread(answers, moment)
        names = pd.Index(sorted(set(table["person"])), name="person")
        return Findings(
            verdicts=verdicts,
            scores=scorer.scores([LINEAR, TREES, AVERAGE, *estimators]),
            predictions=_predictions(table, answers, held_out),
            people=people.by_person(answers, moment, spread).set_axis(names),
            spread=spread,
            effects=effects(answers),
            groups=_groups(scorer, groups),
            plan=plan_for(answers, verdicts.loc["within_person"], spread),
            facts={
                "answers": len(table),
                "people": answers.people,
                "features": answers.sensors.shape[1],
                "ratings": int(table["rating"].nunique()),
                "timed": answers.timed,
                "has_hours": bool((answers.local_day % 1 > 0).any()),
                "self_reported": [name for name in self_reported if name in answers.sensors],
                "version": version("ennui"),
                "rivals": list(rivals),
                "estimators": list(estimators),
                "later_answers": int((held_out[KNOWN].fold >= 0).sum()) if KNOWN in held_out else 0,
                "seed": seed,
            },
        )


def cross_validate(problem: Problem, seed: int, jobs: int = 1) -> dict[str, HeldOut]:
    answers = problem.answers
    if answers.people < FEWEST_SCORED:
        raise InputError(f"There are only {answers.people} people, and a verdict needs five.")
    if answers.sensors.empty:
        raise InputError("Every feature is among the rivals, so there is no sensor to judge.")
    found = {NEW: nested.on_new_people(problem, splits.of_people(answers, seed), jobs)}
    if forward := splits.of_time(answers):
        found[KNOWN] = nested.on_known_people(problem, forward, jobs)
    return found


def plan_for(answers: Answers, within_person: pd.Series, spread: people.Spread) -> Plan:
    """For the effect that was found, or else for the smallest one that matters."""
    smallest = 0.5 + QUESTIONS["within_person"].worthwhile
    assumed = within_person["value"] if within_person["answer"] == YES else smallest
    each = len(answers.person) / answers.people
    return Plan(float(assumed), answers.people, each, independent_features(answers), spread)


def _subsets(answers: Answers, groups: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    sensors, found = list(answers.sensors), {}
    for name, members in groups.items():
        found[ALONE + name] = [feature for feature in sensors if feature in members]
        found[WITHOUT + name] = [feature for feature in sensors if feature not in members]
    return {name: subset for name, subset in found.items() if subset}


def _groups(scorer: Scorer, groups: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """Within a person: each group's concordance `alone`, and the `loss` when it is left out."""
    metric, rows = QUESTIONS["within_person"].metric, []
    for name, members in groups.items():
        about = {"group": name, "features": len(members)}
        if ALONE + name in (fitted := scorer.held_out[NEW].outer):
            alone = scorer.estimate(NEW, ALONE + name, metric)
            rows.append(about | {"measure": "alone"} | alone.interval((0, 1)))
        if WITHOUT + name in fitted:
            every, rest = (scorer.estimate(NEW, m, metric) for m in (SELECTED, WITHOUT + name))
            rows.append(about | {"measure": "loss"} | (every - rest).interval((-1, 1)))
    columns = ["group", "features", "measure", "value", "low", "high", "people"]
    return pd.DataFrame(rows, columns=columns)


def _predictions(
    table: pd.DataFrame, answers: Answers, held_out: dict[str, HeldOut]
) -> pd.DataFrame:
    new = held_out[NEW]
    columns = {
        "fold": new.fold,
        "predicted": new.outer[SELECTED + PREDICTED],
        "new_people": new.outer[SELECTED + TOTAL],
        "within_person": new.outer[SELECTED],
    }
    for protocol, own in held_out.items():
        rivals = [name for name in (LAST, RUNNING_MEAN, RIVAL, BOTH) if name in own.outer]
        columns |= {NAMES.get((protocol, name), name): own.outer[name] for name in rivals}
    found = pd.DataFrame(columns).iloc[np.argsort(answers.row)].set_axis(table.index)
    return table[["person", "time", "rating"]].join(found)
