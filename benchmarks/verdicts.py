"""How often the verdict is wrong: python benchmarks/verdicts.py [STUDIES]

Each study is judged with the default models. An interval's truth is the score of the study's own
fitted models on new people from the same population: known where nothing can be learnt, and
otherwise measured on further people who train and tune nothing.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from studies import Design

from ennui.evaluation.verdict import nested, splits
from ennui.evaluation.verdict.answers import Answers
from ennui.evaluation.verdict.candidates import Problem
from ennui.evaluation.verdict.nested import HeldOut
from ennui.evaluation.verdict.questions import KNOWN, METRICS, NEW, NO, QUESTIONS, YES, Scorer
from ennui.evaluation.verdict.splits import OuterFold, Split

FURTHER_PEOPLE = 400
CASES = {
    "person effects alone": Design(),
    "effects of either sign": Design(own_effect=0.4),
    "autocorrelation": Design(memory=0.8),
    "a trend": Design(trend=0.5),
    "a daily rhythm": Design(rhythm=0.5),
    "very unequal activity": Design(inequality=1.3),
    "12 people": Design(people=12),
    "a true effect": Design(effect=0.3),
}


def study(case: str, seed: int) -> pd.DataFrame:
    design, rng = CASES[case], np.random.default_rng([seed, list(CASES).index(case)])
    scorer, truths = judged(design, rng, seed)
    found = scorer.verdicts().assign(case=case, seed=seed, truth=pd.Series(truths))
    found["null"] = [is_null(design, question) for question in QUESTIONS]
    return found.reset_index()


def is_null(design: Design, question: str) -> bool:
    """Sensors that follow the clock do predict the rating, but add nothing to a rival."""
    follows_clock = design.trend or design.rhythm
    return not design.effect and not (follows_clock and QUESTIONS[question].rival is None)


def judged(design: Design, rng: np.random.Generator, seed: int) -> tuple[Scorer, dict[str, float]]:
    table, further = design.draw(rng), replace(design, people=FURTHER_PEOPLE).draw(rng)
    further["person"] += design.people
    own, everyone = Answers.of(table), Answers.of(pd.concat([table, further], ignore_index=True))
    rows, problem = np.arange(len(table), len(everyone.row)), Problem(everyone, {}, {})

    of_people, of_time = splits.of_people(own, seed), splits.of_time(own)
    learnable = bool(design.effect or design.trend or design.rhythm)
    dealt = [rows[learnable & (everyone.person[rows] % 5 == n)] for n in range(len(of_people))]
    day, known = everyone.day[rows], everyone.earlier[rows] >= splits.FEWEST_EARLIER
    spans = [own.day[fold.split.test] for fold in of_time]
    during = [rows[known & (day >= span.min()) & (day <= span.max())] for span in spans]
    of_new = problem if learnable else Problem(own, {}, {})
    held_out = {
        NEW: nested.on_new_people(of_new, _also_testing(of_people, dealt), jobs=1),
        KNOWN: nested.on_known_people(problem, _also_testing(of_time, during), jobs=1),
    }

    truths = {}
    for name, (protocol, metric, model, rival, _) in QUESTIONS.items():
        fitted, truths[name] = held_out[protocol], 0 if rival else 0.5
        if learnable or protocol == KNOWN:
            tested = rows[fitted.fold[rows] >= 0]
            rating, person = everyone.rating[tested], everyone.person[tested]
            model_score, *rival_score = (
                METRICS[metric][0](rating, fitted.outer[each][tested], person)[-1]
                for each in filter(None, (model, rival))
            )
            truths[name] = model_score - sum(rival_score)
    return Scorer(own, {name: _first(len(table), each) for name, each in held_out.items()}), truths


def _also_testing(folds: list[OuterFold], rows: list[np.ndarray]) -> list[OuterFold]:
    wider = {
        fold.split: Split(fold.split.train, np.r_[fold.split.test, more])
        for fold, more in zip(folds, rows, strict=True)
    }
    return [OuterFold(wider[f.split], [wider.get(each, each) for each in f.inner]) for f in folds]


def _first(rows: int, held_out: HeldOut) -> HeldOut:
    outer, inner = ({n: v[:rows] for n, v in d.items()} for d in (held_out.outer, held_out.inner))
    return HeldOut(held_out.fold[:rows], outer, inner)


def summarise(found: pd.DataFrame) -> pd.DataFrame:
    """A study with no interval counts as one that missed the truth."""
    rates = found.assign(
        yes=found["answer"] == YES,
        no=found["answer"] == NO,
        coverage=found["truth"].between(found["low"], found["high"]),
        width=found["high"] - found["low"],
    ).groupby(["case", "question", "null"], sort=False)
    means = rates[["truth", "yes", "no", "coverage", "width"]].mean()
    return means.assign(studies=rates.size()).round(4)


def main(studies: int = 1000) -> None:
    tasks = (delayed(study)(case, seed) for seed in range(studies) for case in CASES)
    found = []
    for done in Parallel(-1, return_as="generator")(tasks):
        found.append(done)
        if len(found) % (50 * len(CASES)) == 0 or len(found) == studies * len(CASES):
            table = summarise(pd.concat(found, ignore_index=True))
            table.to_csv(Path(__file__).parent / "results" / "verdicts.csv")
    print(table.to_string())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
