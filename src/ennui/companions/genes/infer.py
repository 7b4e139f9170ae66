"""The stage: search each experiment, and score it against the truth and on new replicates."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

from ennui.companions.genes import networks
from ennui.companions.genes.score import transitions
from ennui.companions.genes.series import CREDITS, Experiment, experiments
from ennui.companions.genes.settings import Settings
from ennui.companions.genes.simulate import simulate
from ennui.companions.shared import protocols
from ennui.companions.shared.run import Run
from ennui.core.errors import InputError
from ennui.core.workers import run_all
from ennui.evaluation.folds import derive_seed
from ennui.evaluation.intervals import AVERAGE_PRECISION, TWO_CLASSES, mean_over_people

SEARCHES = {
    "bchc": ("bchc", False),
    "metropolis": ("metropolis", False),
    "bchc_own_past": ("bchc", True),
    "metropolis_own_past": ("metropolis", True),
}


def compute(run: Run) -> None:
    settings = run.settings(Settings)
    given = [simulate(settings.seed)] if run.simulated else list(experiments(run.data("genes")))
    if not given:
        raise InputError("The folder genes holds no table of time courses.")
    chosen = [_most_variable(experiment, settings.most_genes) for experiment in given]
    by_size = sorted(chosen, key=lambda experiment: -experiment.series.shape[1])
    tasks = [(e, model, settings) for e in by_size for model in [*SEARCHES, "others"]]
    found = run_all(run, "Networks", _model, tasks)
    for name in ("scores", "runs", "edges"):
        table = pd.concat(tables[name] for tables in found if name in tables)
        table = table.sort_values("data", kind="stable")
        run.share(f"infer/{name}", protocols.long_form(table) if name == "scores" else table)

    facts = [_facts(whole, part) for whole, part in zip(given, chosen, strict=True)]
    run.share("infer/data", pd.DataFrame(facts))
    credits = (
        next((c for k, c in CREDITS.items() if e.name.startswith(k)), "your own") for e in given
    )
    run.save_json("infer/about", {"credit": "; ".join(dict.fromkeys(credits))})


def _most_variable(experiment: Experiment, most: int) -> Experiment:
    """With a truth to score against, every gene stays."""
    series = experiment.series
    named = {gene for edge in [*experiment.forbidden, *(experiment.truth or [])] for gene in edge}
    if unknown := named - set(series):
        raise InputError(f"{experiment.name} has no gene {min(unknown)!r}, which an edge names.")
    if experiment.truth is not None:
        return experiment
    kept = set(series.var().nlargest(most).index)
    forbidden = [edge for edge in experiment.forbidden if set(edge) <= kept]
    return experiment._replace(series=series[[g for g in series if g in kept]], forbidden=forbidden)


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


def _search(
    experiment: Experiment, model: str, settings: Settings, number: int
) -> networks.Network:
    (method, own_past), seed = SEARCHES[model], derive_seed(settings.seed, experiment.name, number)
    options = (experiment.forbidden, settings.most_parents, own_past, seed)
    return networks.infer(experiment.series, method, *options, **dict(getattr(settings, method)))


def _model(experiment: Experiment, model: str, settings: Settings) -> dict[str, pd.DataFrame]:
    series, tables, scores = experiment.series, {}, []
    if model in SEARCHES:
        runs = [_search(experiment, model, settings, number) for number in range(settings.runs)]
        each = {model: [run.probabilities for run in runs]}
        if runs[0].visits is not None:
            each[model.replace("metropolis", "metropolis_visits")] = [run.visits for run in runs]
        edges = {name: _pairs(found) for name, found in each.items()}
        best = max(run.log_evidence for run in runs)
        tables["runs"] = pd.DataFrame(
            {"model": name, "log_evidence": best} | _agreement(found, settings.shown)
            for name, found in edges.items()
        )
        if model == "bchc":
            shown = edges[model][edges[model].max(axis=1) >= 0.01].round(3).reset_index()
            pairs = zip(shown["parent"], shown["child"], strict=True)
            tables["edges"] = shown.assign(true=[p in (experiment.truth or []) for p in pairs])
        if SEARCHES[model][0] == "bchc":
            scores += _new_replicates(experiment, model, settings)
    else:
        edges = {"random": _pairs([0 * networks.lagged_correlation(series)])}
        edges["lagged_correlation"] = _pairs([networks.lagged_correlation(series)])
        if experiment.truth is not None:
            edges["trees"] = _pairs([networks.tree_importance(series, settings.seed)])
        scores += _new_replicates(experiment, "own_past_alone", settings)
    if experiment.truth is not None:
        scores += [_recovery(found.mean(axis=1), experiment, name) for name, found in edges.items()]
    tables["scores"] = pd.concat(scores) if scores else pd.DataFrame()
    return {name: table.assign(data=experiment.name) for name, table in tables.items()}


def _pairs(runs: list[pd.DataFrame]) -> pd.DataFrame:
    """A row for each pair of two genes, and a column for each run."""
    table = pd.DataFrame({f"run {n}": run.stack() for n, run in enumerate(runs, start=1)})
    return table.rename_axis(["parent", "child"]).query("parent != child")


def _agreement(runs: pd.DataFrame, least: float) -> dict[str, float]:
    shown = [runs[name] >= least for name in runs]
    shared = [
        (a & b).sum() / (a | b).sum() if (a | b).any() else 1 for a, b in combinations(shown, 2)
    ]
    return {"edges": np.mean([edges.sum() for edges in shown]), "agreement": np.mean(shared)}


def _recovery(score: pd.Series, experiment: Experiment, model: str) -> pd.DataFrame:
    """A gene's parents are found together, so the intervals leave out one child at a time."""
    score = score.drop(experiment.forbidden, errors="ignore").round(12)
    rows = score.reset_index(name="score").rename(columns={"child": "person"})
    rows = rows.assign(positive=score.index.isin(experiment.truth), predicted=False, fold=0)
    found = protocols.score(
        rows.assign(protocol="thesis", model=model), [TWO_CLASSES, AVERAGE_PRECISION]
    )
    return found.query("metric in ['auc', 'average_precision']")[protocols.COLUMNS]


def _new_replicates(experiment: Experiment, model: str, settings: Settings) -> list[pd.DataFrame]:
    """R² of each gene's next value in replicates that the search never saw, against its mean."""
    replicate = pd.factorize(experiment.series.index.get_level_values(0))[0] % settings.folds
    squares = np.zeros((2, experiment.series.shape[1]))
    for held_out in np.unique(replicate):
        train, test = (experiment.series[(replicate == held_out) == side] for side in (False, True))
        (now, then), (asked, truth) = transitions(train), transitions(test)
        if len(now) < settings.most_parents + 4:
            return []
        if asked.empty:
            continue
        parents = np.eye(now.shape[1], dtype=bool) * ("own_past" in model)
        if model in SEARCHES:
            found = _search(experiment._replace(series=train), model, settings, 0)
            parents |= found.probabilities.to_numpy() >= settings.shown
        for gene, used in enumerate(parents.T):
            target = then.iloc[:, gene]
            guess = target.mean()
            if used.any():
                guess = LinearRegression().fit(now.loc[:, used], target).predict(asked.loc[:, used])
            squares[:, gene] += [
                ((truth.iloc[:, gene] - g) ** 2).sum() for g in (guess, target.mean())
            ]
    errors, of_mean = squares[:, squares[1] > 0]
    found = pd.DataFrame([mean_over_people(1 - errors / of_mean, (-np.inf, 1))])
    return [
        found[["value", "low", "high"]].assign(protocol="new_replicates", model=model, metric="r2")
    ]
