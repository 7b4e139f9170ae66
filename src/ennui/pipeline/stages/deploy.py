"""Publish the exported model in reports/model, with its description and its card."""

import pandas as pd

from ennui.core.study import Study
from ennui.core.writing import write_text
from ennui.deploy.model import Description, ExportedModel, Rating, digest
from ennui.plots import words
from ennui.report import model_card


def run(study: Study) -> None:
    params, folder = study.params, study.reports / "model"
    facts, about = study.load_json("export/about"), study.load_json("table/about")
    if facts["inputs"]:
        scores = model_card.own_scores(*map(study.load, ["export/scores", "export/predictions"]))
        _described(study, facts, scores, about["simulated"]).save(folder)
        text = model_card.card(params, facts, scores, study.load("folds"), about["boredomapp"])
    else:
        text = f"{model_card.why_no_model(facts)}\n"
    title = f"# Model card: {words.text(params.subject)}"
    provenance = words.provenance(params, about["simulated"])
    write_text(folder / "README.md", f"{title}\n\n{provenance}\n\n{text}")


def _described(
    study: Study, facts: model_card.Facts, scores: pd.DataFrame, simulated: bool
) -> ExportedModel:
    params, data = study.params, study.params.data
    content = (study.results / "export" / "model.tflite").read_bytes()
    auc = scores.loc["auc", ["value", "low", "high"]]
    description = Description(
        subject=params.subject,
        simulated=simulated,
        file=model_card.file_name(params.subject),
        sha256=digest(content),
        inputs=facts["inputs"],
        threshold=round(facts["threshold"], 6),
        daily_cap=params.deployment.daily_cap,
        quiet_hours=params.deployment.quiet_hours,
        rating=Rating(
            person=data.person,
            column=data.rating,
            time=data.time,
            at_least=params.threshold,
            answer=data.positive,
            scale=data.scale,
            missing=data.sentinels,
        ),
        options=data.shareable(),
        new_people={
            "auc": {end: None if pd.isna(value) else round(value, 4) for end, value in auc.items()},
            "verdict": model_card.answer(auc),
        },
    )
    return ExportedModel(description, content)
