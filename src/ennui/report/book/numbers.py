"""The numbers that a paper's prose would quote."""

import pandas as pd

from ennui.core.study import Study
from ennui.report.page import verdict, words

ENDS = {"value": "", "low": " low", "high": " high"}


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
    for name, auc in pd.concat([verdicts, on_rows.set_axis(["shuffled", "unshuffled"])]).iterrows():
        for column, end in ENDS.items():
            numbers[f"{name} auc{end}"] = "--" if pd.isna(auc[column]) else f"{auc[column]:.2f}"
    return numbers | {f"{name} verdict": text.lower() for name, text in verdicts["answer"].items()}
