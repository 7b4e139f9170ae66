"""A stage: the groups' differences, and whether the markers tell a new person's group."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ennui.companions.anxiety import effects, simulate
from ennui.companions.anxiety.settings import Settings
from ennui.companions.anxiety.study import Markers, read_markers, read_sias
from ennui.companions.shared import protocols
from ennui.companions.shared.run import CompanionRun
from ennui.core.errors import InputError
from ennui.data.table import FEWEST_PEOPLE
from ennui.evaluation.intervals import TWO_CLASSES


def compute(run: CompanionRun) -> None:
    settings = run.settings(Settings)
    rng = np.random.default_rng(settings.seed)
    sias, (table, counts) = _simulated(settings, rng) if run.simulated else _own(run, settings)
    both = table[table.index.isin(sias.index)]
    counts["people with no score"] = len(table) - len(both)
    counts["people with no marker"] = len(sias) - len(both)
    found = effects.compare(both, sias, settings.thresholds, settings.permutations, rng)
    if found.table["value"].isna().all():
        raise InputError(
            f"{len(both)} people have both a score and a marker, and each group needs "
            f"{FEWEST_PEOPLE}. Check that the ids in the scores and in the logs are the same."
        )

    model = found.table["period"] + "_" + found.table["feature"]
    scores = [found.table.assign(protocol="thesis", model=model, metric="cohens_d")]
    scores += _new_people(both, sias[both.index], settings)
    run.save("compare/markers", both.set_axis(both.columns.map("_".join), axis=1).reset_index())
    run.save_aggregate("compare/scores", protocols.long_form(pd.concat(scores)))
    about = {"people": len(both), "counts": counts}
    about["credit"] = "" if run.simulated else "your own logs and scores"
    run.save_json("compare/about", about | {"shuffled": effects.medium_effects(*found)})


def _own(run: CompanionRun, settings: Settings) -> tuple[pd.Series, Markers]:
    folder = run.data("anxiety")
    if not (scores := sorted(folder.glob("sias.*"))):
        raise InputError(f"{folder} needs sias.csv, with the columns person and sias.")
    if not settings.timezone:
        raise InputError("Set `timezone` in notebooks/companions/anxiety/params.yaml.")
    sias = read_sias(scores[0])
    return sias, read_markers(
        folder / "logs", settings.timezone, settings.periods, settings.dynamics
    )


def _simulated(settings: Settings, rng: np.random.Generator) -> tuple[pd.Series, Markers]:
    """By way of a file, so that the simulated study is read as a real one is."""
    sias, motions = simulate.cohort(settings.simulation, settings.periods.seconds, rng)
    with TemporaryDirectory() as folder:
        path, events = Path(folder, "events.csv"), pd.concat(simulate.as_events(motions, rng))
        csv.write_csv(pa.Table.from_pandas(events, preserve_index=False), path)
        return sias, read_markers(path, "UTC", settings.periods, settings.dynamics)


def _new_people(markers: pd.DataFrame, sias: pd.Series, settings: Settings) -> list[pd.DataFrame]:
    """The high group against the low, at the last pair of thresholds, if both are large enough."""
    low, high = settings.thresholds[-1]
    rows = (
        (sias[(sias <= low) | (sias >= high)] >= high)
        .rename_axis("person")
        .reset_index(name="truth")
    )
    x, y = markers.loc[rows["person"]].to_numpy(), rows["truth"].to_numpy()
    if min(y.sum(), (~y).sum()) < max(settings.folds, FEWEST_PEOPLE):
        return []
    found = []
    for fold in protocols.folds("new_people", rows, settings.folds, settings.seed):
        imputer = SimpleImputer(keep_empty_features=True)
        logistic = make_pipeline(imputer, StandardScaler(), LogisticRegression(C=0.3))
        score = logistic.fit(x[fold.train], y[fold.train]).predict_proba(x[fold.test])[:, 1]
        tested = rows.iloc[fold.test].assign(positive=y[fold.test], fold=fold.name)
        for model, own in {"logistic": score, "always_positive": np.ones(len(score))}.items():
            found.append(tested.assign(model=model, score=own, predicted=own > 0.5))
    scores = protocols.score(pd.concat(found).assign(protocol="new_people"), [TWO_CLASSES])
    return [scores.query("metric != 'auc_within_person'").assign(sias_low=low, sias_high=high)]
