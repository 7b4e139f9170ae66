"""Tune the phone's pipeline, score it on held-out people, and export one fitted on everyone."""

import logging
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from ennui.core.study import Study
from ennui.core.workers import run_all
from ennui.core.writing import write_whole
from ennui.data.table import features
from ennui.deploy import NO_MODEL
from ennui.deploy.convert import to_litert
from ennui.deploy.inputs import describe
from ennui.deploy.network import Trained, publishable, train
from ennui.evaluation.folds import Fold, scopes
from ennui.evaluation.nested import Rows
from ennui.evaluation.scoring import answered, score_one
from ennui.models.space import Settings
from ennui.pipeline.stages.prepared import ALLOWANCE, as_rows, evolution
from ennui.search.genetic import Evolution

logger = logging.getLogger("ennui")


def run(study: Study) -> None:
    params, assigned, about = study.params, study.load("folds"), study.load_json("table/about")
    x, patterns = features(study.load("table/rows")), params.deployment.after_answer
    late = [n for n in x if any(fnmatchcase(n.lower(), glob.lower()) for glob in patterns)]
    reported = [name for name in x if name in about["self_reported"] and name not in late]
    x = x.drop(columns=late + reported)
    rows = as_rows(study, x, ALLOWANCE[None] * params.budget.quadratic_rows)
    everyone = Fold("everyone", np.arange(len(x)), np.arange(0))
    usable = publishable(rows.split(everyone))
    left_out = {"after_answer": late, "self_reported": reported, "rare": list(x.columns[~usable])}
    if not usable.any():
        logger.info("%s, as no feature is left for it. reports/model/README.md says why.", NO_MODEL)
        return study.save_json("export/about", {"inputs": []} | left_out)

    rows = replace(rows, x=x.loc[:, usable])
    fixed = {"epochs": params.deployment.epochs, "batch_size": params.deployment.batch_size}
    missing = {name: about["sources"][name]["missing"] for name in x}
    outer = [scope for scope in scopes(assigned) if "new_people" in scope.tests]
    folds = [scope.tests["new_people"][0] for scope in outer]
    plan = evolution(study)
    tasks = [(rows, everyone, folds, fixed, plan, missing)]
    tasks += [(rows, f, s.inner, fixed, plan, {}) for f, s in zip(folds, outer, strict=True)]
    (final, content), *tested = run_all(study, "The phone's network", _train, tasks)

    parts = [_predictions(t, rows, fold) for (t, _), fold in zip(tested, folds, strict=True)]
    predictions = answered(pd.concat(parts), assigned).sort_values("row")
    kept = final.pipeline.preparation.kept
    inputs = describe(list(x), kept.tolist(), about)
    study.save("export/predictions", predictions)
    study.save("export/scores", score_one(predictions))
    write_whole(study.results / "export" / "model.tflite", content)
    facts = {
        "inputs": [each.model_dump() for each in inputs],
        "by_strength": list(x.columns[kept]),
        "sample": rows.most if len(x) > (rows.most or len(x)) else 0,
    }
    chosen = {name: getattr(final, name) for name in ("settings", "threshold", "candidates")}
    return study.save_json("export/about", facts | left_out | chosen)


def _train(
    rows: Rows,
    fold: Fold,
    inner: list[Fold],
    fixed: Settings,
    plan: Evolution,
    missing: dict[str, list[float]],
) -> tuple[Trained, bytes]:
    """Given the codes of every input, the file is made here, where TensorFlow is loaded already."""
    trained = train(rows, fold, inner, fixed, plan)
    if not missing:
        return trained, b""
    preparation = trained.pipeline.preparation
    places = pd.Index(list(missing)).get_indexer(rows.x.columns[preparation.kept])
    pipeline = replace(trained.pipeline, preparation=replace(preparation, kept=places))
    return replace(trained, pipeline=pipeline), to_litert(pipeline, list(missing.values()))


def _predictions(trained: Trained, rows: Rows, fold: Fold) -> pd.DataFrame:
    score = trained.pipeline.probability(rows.x.to_numpy()[fold.test])
    return pd.DataFrame(
        {"fold": fold.name, "row": fold.test, "score": score, "threshold": trained.threshold}
        | {"predicted": score > trained.threshold, "rate": rows.y[fold.train].mean()}
    )
