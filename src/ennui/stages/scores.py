"""Select a model, and score it with every other model and the baselines."""

import pandas as pd

from ennui.core.study import GUESSES, Study, write_csv, write_json
from ennui.evaluation.folds import scopes
from ennui.evaluation.scoring import baselines, pick, score, selected


def run(study: Study) -> None:
    folders = [study.search_folder(model) for model in sorted(study.params.all_models)]
    winners = pd.concat((study.load(f"{folder}/winners") for folder in folders), ignore_index=True)
    assigned, picks = study.load("folds"), pick(winners, "scope", by="picked_by")
    scored, chosen = [], []
    for folder in folders:  # one at a time, since each holds nine predictions for every row
        predictions = study.load(f"{folder}/predictions")
        scored.append(score(predictions, assigned))
        chosen.append(selected(predictions, picks))
    guesses = baselines(assigned, scopes(assigned, study.params.shuffle))
    scored.append(score(pd.concat([*chosen, guesses]).assign(approach=None), assigned))
    scores = pd.concat(scored).sort_values(["protocol", "approach", "model"]).round(4)
    scores["data"] = "simulated" if study.load_json("table/about")["simulated"] else "real"

    study.save("selection/winners", winners.assign(selected=winners.index.isin(picks.index)))
    study.save("selection/predictions", pd.concat([*chosen, guesses]))
    write_csv(study.reports / "scores.csv", scores)
    _write_for_dvc(study, scores)


def _write_for_dvc(study: Study, scores: pd.DataFrame) -> None:
    """What `dvc metrics show` and `dvc plots show` read."""
    headline = scores[scores["model"] == "selected"].dropna(subset="value").groupby("protocol")
    metrics = {name: rows.set_index("metric")["value"].to_dict() for name, rows in headline}
    write_json(study.reports / "metrics.json", {"data": scores["data"].iloc[0], **metrics})
    auc = scores[(scores["metric"] == "auc") & ~scores["model"].isin(GUESSES)]
    wide = auc.pivot(index=["data", "model", "approach"], columns="protocol", values="value")
    write_csv(study.reports / "auc.csv", wide.reset_index())
