"""Gather the audit's evidence in one file of aggregates."""

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import pandas as pd

from ennui.core.study import Study
from ennui.core.workers import Task, run_all
from ennui.data.table import features
from ennui.evaluation.audit import checks
from ennui.evaluation.audit.calibration import calibration
from ennui.evaluation.folds import scopes
from ennui.evaluation.intervals import auc_of
from ennui.evaluation.scoring import answered
from ennui.pipeline.stages import ablation


def run(study: Study) -> None:
    table, assigned = study.load("table/rows"), study.load("folds")
    on_rows = scopes(assigned, study.params.shuffle)[0]
    predictions = answered(study.load("selection/predictions"), assigned)
    selected = predictions.query("protocol == 'new_people' and model == 'selected'")

    tasks: list[Task] = [(_checks, table, assigned, study.params.seed)]
    checked, *refits = run_all(study, "Audit", _call, [*tasks, *ablation.tasks(study, on_rows)])
    audit = {
        "walk": ablation.steps(study, on_rows, refits),
        "checks": pd.DataFrame(checked),
        "differences": _differences(study, selected, assigned),
        "calibration": calibration(selected),
    }
    study.save_json("audit/audit", _plain(audit))


def _plain(audit: dict[str, pd.DataFrame]) -> Any:
    """Tables as lists of records, rounded, and with null for NaN."""
    records = {name: table.to_dict("records") for name, table in audit.items()}
    return json.loads(pd.Series(records).to_json(double_precision=4))


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)


def _checks(table: pd.DataFrame, assigned: pd.DataFrame, seed: int) -> list[dict[str, Any]]:
    findings = checks.of_table(
        features(table), table["person"], assigned["positive"].to_numpy(), seed
    )
    return list(map(asdict, [*findings, checks.overlap(assigned, table["time"])]))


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
