"""Gather the audit's evidence in one file of aggregates."""

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from ennui.core.study import Study
from ennui.core.workers import Task, run_all
from ennui.data.table import features
from ennui.evaluation.audit import checks, probes
from ennui.evaluation.audit.calibration import brier, calibration
from ennui.evaluation.audit.own_answers import own_answers
from ennui.evaluation.audit.permutation import permutation_test
from ennui.evaluation.folds import Scope, scopes
from ennui.evaluation.intervals import auc_of
from ennui.evaluation.scoring import answered
from ennui.pipeline.stages import ablation
from ennui.pipeline.stages.prepared import model_spec, rows_for

PERMUTATIONS = 999
MOST_PERMUTED = 30_000_000  # rows times permutations; a large table gets fewer, but at least 199


def run(study: Study) -> None:
    table, assigned = study.load("table/rows"), study.load("folds")
    found = scopes(assigned, study.params.shuffle)
    outer = [scope for scope in found if "new_people" in scope.tests]
    predictions = answered(study.load("selection/predictions"), assigned)
    of = dict(list(predictions.groupby(["protocol", "model"])))
    selected = of["new_people", "selected"]

    seed, gap = study.params.seed, study.params.budget.folds.gap_hours
    groups: dict[str, list[Task]] = {
        "checks": [(_checks, table, assigned, seed)],
        "permutation": [(_permutation, table, outer, selected, seed)],
        "importance": _probing(study, outer, probes.importance),
        "learning": _probing(study, outer, probes.learning_curve),
        "walk": ablation.tasks(study, found[0]),
    }
    results = iter(run_all(study, "Audit", _call, [t for tasks in groups.values() for t in tasks]))
    done = {name: [next(results) for _ in tasks] for name, tasks in groups.items()}

    auc_drops = pd.concat(done["importance"], axis=1)
    auc_drops = auc_drops.agg(["mean", "min", "max"], axis=1).sort_values(
        "mean", ascending=False, kind="stable"
    )
    curve = (
        pd.concat(done["learning"], keys=range(len(outer)))
        .groupby(["share", lambda i: i[0]])
        .mean()
    )
    audit = {
        "walk": ablation.steps(study, found[0], done["walk"]),
        "own_answers": own_answers(table, selected, gap),
        "checks": pd.DataFrame(done["checks"][0]),
        "permutation": done["permutation"][0],
        "differences": _differences(study, selected, assigned),
        "calibration": calibration(selected),
        "brier": {name: brier(of["new_people", name]) for name in ("selected", "person_mean")},
        "importance": auc_drops.reset_index(names="feature"),
        "learning": curve.groupby("share").agg(
            people=("people", "mean"), mean=("auc", "mean"), min=("auc", "min"), max=("auc", "max")
        ),
    }
    if ("known_people", "selected") in of:
        audit["over_own_rate"] = auc_of(
            of["known_people", "selected"], of["known_people", "person_mean"]
        )
    study.save_json("audit/audit", _plain(audit))


def _plain(audit: dict[str, Any]) -> Any:
    """Tables as lists of records, rounded, and with null for NaN."""
    records = {
        n: v.to_dict("records") if isinstance(v, pd.DataFrame) else v for n, v in audit.items()
    }
    return json.loads(pd.Series(records).to_json(double_precision=4))


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)


def _checks(table: pd.DataFrame, assigned: pd.DataFrame, seed: int) -> list[dict[str, Any]]:
    findings = checks.of_table(
        features(table), table["person"], assigned["positive"].to_numpy(), seed
    )
    return list(map(asdict, [*findings, checks.overlap(assigned, table["time"])]))


def _permutation(table: pd.DataFrame, outer: list[Scope], selected: pd.DataFrame, seed: int) -> Any:
    by_row = selected.set_index("row").sort_index()
    y, score = by_row["positive"].to_numpy(int), by_row["score"].to_numpy()
    scores = [(fold, score[fold.test]) for scope in outer for fold in scope.tests["new_people"]]
    count = int(np.clip(MOST_PERMUTED // len(y), 199, PERMUTATIONS))
    x, rng = features(table).to_numpy(), np.random.default_rng(seed)
    return permutation_test(table, x, y, scores, count, rng)


def _probing(study: Study, outer: list[Scope], probe: Callable[..., Any]) -> list[Task]:
    picks, tasks = study.load("selection/winners").query("selected").set_index("scope"), []
    for scope in outer:
        model, approach, settings = picks.loc[scope.name, ["model", "approach", "settings"]]
        rows = rows_for(study, model, settings := json.loads(settings), approach, scope)
        tasks.append((probe, model_spec(study, model), settings, rows, *scope.tests["new_people"]))
    return tasks


def _differences(study: Study, selected: pd.DataFrame, assigned: pd.DataFrame) -> pd.DataFrame:
    """Each family's AUC minus the selected model's, in its best approach on inner folds."""
    winners = study.load("selection/winners").query("scope.str.startswith('outer')")
    inner = winners.groupby(["model", "approach"])["inner_score"].mean()
    found = []
    for model, approach in inner.groupby("model").idxmax():
        own = study.load(f"{study.search_folder(model)}/predictions")
        own = own[(own["protocol"] == "new_people") & (own["approach"] == approach)]
        difference = auc_of(answered(own, assigned), baseline=selected)
        found.append({"model": model, "approach": approach} | difference)
    return pd.DataFrame(found).sort_values("value", ascending=False, kind="stable")
