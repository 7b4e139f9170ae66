"""Tune the phone's pipeline, score it on held-out people, and export one fitted on everyone."""

from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd

from ennui.core.errors import InputError
from ennui.core.study import Study
from ennui.core.workers import run_all
from ennui.core.writing import write_whole
from ennui.data.table import features
from ennui.evaluation.folds import Fold, scopes
from ennui.evaluation.intervals import summarise
from ennui.evaluation.nested import Rows
from ennui.evaluation.scoring import answered
from ennui.models.shared.space import Settings
from ennui.phone.convert import to_litert
from ennui.phone.inputs import describe, missing_codes
from ennui.phone.network import Trained, train
from ennui.search.genetic import Evolution
from ennui.stages.prepared import ALLOWANCE, as_rows, evolution


def run(study: Study) -> None:
    params, assigned, about = study.params, study.load("folds"), study.load_json("table/about")
    x, patterns = features(study.load("table/rows")), params.deployment.after_answer
    late = [n for n in x if any(fnmatchcase(n.lower(), glob.lower()) for glob in patterns)]
    if (x := x.drop(columns=late)).columns.empty:
        raise InputError("`deployment.after_answer` in params.yaml leaves no feature. Shorten it.")
    rows = as_rows(study, x, ALLOWANCE[None] * params.budget.quadratic_rows)
    fixed = {"epochs": params.deployment.epochs, "batch_size": params.deployment.batch_size}
    missing = [[*params.data.sentinels, *missing_codes(name, about)] for name in x]

    outer = [scope for scope in scopes(assigned) if "new_people" in scope.tests]
    folds = [scope.tests["new_people"][0] for scope in outer]
    everyone = Fold("everyone", np.arange(len(x)), np.arange(0))
    plan = evolution(study)
    tasks = [(rows, everyone, folds, fixed, plan, missing)]
    tasks += [(rows, f, s.inner, fixed, plan, []) for f, s in zip(folds, outer, strict=True)]
    (final, content), *tested = run_all(study, "The phone's network", _train, tasks)

    parts = [_predictions(t, rows, fold) for (t, _), fold in zip(tested, folds, strict=True)]
    predictions = answered(pd.concat(parts), assigned).sort_values("row")
    kept = final.pipeline.preparation.kept
    inputs = describe(list(x), kept.tolist(), missing, about)
    study.save("export/predictions", predictions)
    study.save("export/scores", summarise(predictions))
    write_whole(study.results / "export" / "model.tflite", content)
    facts = {
        "inputs": [each.model_dump() for each in inputs],
        "by_strength": list(x.columns[kept]),
        "after_answer": late,
        "sample": rows.most if len(x) > (rows.most or len(x)) else 0,
    }
    chosen = {name: getattr(final, name) for name in ("settings", "threshold", "candidates")}
    study.save_json("export/about", facts | chosen)


def _train(
    rows: Rows, fold: Fold, inner: list[Fold], fixed: Settings, plan: Evolution, missing: list[Any]
) -> tuple[Trained, bytes]:
    """The file is made here, where TensorFlow is loaded already."""
    trained = train(rows, fold, inner, fixed, plan)
    return trained, to_litert(trained.pipeline, missing) if missing else b""


def _predictions(trained: Trained, rows: Rows, fold: Fold) -> pd.DataFrame:
    score = trained.pipeline.probability(rows.x.to_numpy()[fold.test])
    return pd.DataFrame(
        {"fold": fold.name, "row": fold.test, "score": score, "threshold": trained.threshold}
        | {"predicted": score > trained.threshold, "rate": rows.y[fold.train].mean()}
    )
