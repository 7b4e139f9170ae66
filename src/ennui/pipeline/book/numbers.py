"""The numbers that a paper's prose would quote."""

import pandas as pd

from ennui.core.study import Study
from ennui.plots import words
from ennui.report import two_classes as verdict

ENDS = {"value": "", "low": " low", "high": " high"}
# A macro's name can hold no digit.
OF_PICK = {"f1": "thesis f score", "accuracy": "thesis accuracy", "auc": "thesis auc"}


def headline_numbers(study: Study, scores: pd.DataFrame) -> dict[str, object]:
    folds = study.load("folds")
    numbers: dict[str, object] = {
        "data": scores["data"].iloc[0],
        "subject": study.params.subject,
        "answers": f"{len(folds):,}",
        "people": folds["person"].nunique(),
        "positives": f"{folds['positive'].sum():,}",
    }
    verdicts = verdict.verdicts(scores).set_axis(["new people", "known people", "within person"])
    on_rows = words.steps(scores).loc[["thesis", "thesis_unshuffled"]]
    aucs = pd.concat([verdicts, on_rows.set_axis(["shuffled", "unshuffled"])])
    pick = words.thesis_pick(scores).reindex(list(OF_PICK))
    quoted = pd.concat([aucs.add_suffix(" auc", axis=0), pick.rename(OF_PICK)])
    for name, score in quoted.iterrows():
        for column, end in ENDS.items():
            numbers[f"{name}{end}"] = "--" if pd.isna(score[column]) else f"{score[column]:.2f}"
        scored = pd.notna(score["model"])
        numbers[f"{name} model"] = (
            words.name(score) + words.constant(score, ", ") if scored else "--"
        )
    return numbers | {f"{name} verdict": text.lower() for name, text in verdicts["answer"].items()}
