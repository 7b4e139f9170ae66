"""The stage: every method on every experiment."""

import re
from typing import Any

import pandas as pd

from ennui.companions.genes.score import transitions
from ennui.companions.genes.series import CREDITS, Experiment, experiments
from ennui.companions.genes.settings import Settings
from ennui.companions.genes.simulate import simulate
from ennui.companions.genes.trials import BASELINES, SEARCHES, most_variable, trial
from ennui.companions.shared import protocols
from ennui.companions.shared.run import CompanionRun
from ennui.core.errors import InputError
from ennui.core.workers import run_all


def compute(run: CompanionRun) -> None:
    settings = run.settings(Settings)
    given = [simulate(settings.seed)] if run.simulated else list(experiments(run.data("genes")))
    if not given:
        raise InputError("The folder genes holds no table of time courses.")
    chosen = [most_variable(experiment, settings.most_genes) for experiment in given]
    by_size = sorted(given, key=lambda experiment: -len(experiment.truth or []))
    tasks = [(e, model, settings) for e in by_size for model in [*SEARCHES, BASELINES]]
    found = run_all(run, "Networks", trial, tasks)
    for name in ("scores", "runs", "edges"):
        table = pd.concat(tables[name] for tables in found if name in tables)
        table = table.sort_values("data", kind="stable")
        run.save_aggregate(
            f"infer/{name}", protocols.long_form(table) if name == "scores" else table
        )

    facts = [_facts(whole, part) for whole, part in zip(given, chosen, strict=True)]
    run.save_aggregate("infer/data", pd.DataFrame(facts))
    credits = dict.fromkeys(_credit(experiment.name) for experiment in given)
    run.save_json("infer/about", {"credit": "" if run.simulated else "; ".join(credits)})


def _credit(name: str) -> str:
    return next((text for key, text in CREDITS.items() if re.fullmatch(key, name)), "your own")


def _facts(whole: Experiment, part: Experiment) -> dict[str, Any]:
    return {
        "data": part.name,
        "genes": whole.series.shape[1],
        "genes used": part.series.shape[1],
        "replicates": len(part.series.index.unique(0)),
        "steps": len(transitions(part.series)[0]),
        "rows with a gap": part.series.isna().any(axis=1).sum(),
        "forbidden edges": len(part.forbidden),
        "true edges": "unknown" if part.truth is None else len(part.truth),
    }
