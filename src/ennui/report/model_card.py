"""The exported model's files: the network, its description and its card."""

import re
from typing import Any

import pandas as pd

from ennui.core.study import Study
from ennui.core.writing import write_text
from ennui.data.table import FEWEST_PEOPLE
from ennui.deploy import NO_MODEL
from ennui.deploy.model import Description, ExportedModel, Rating, digest
from ennui.plots import words
from ennui.report import verdict

LONGEST_NAME = 60
MOST_NAMED = 48
LEFT_OUT = {
    "after_answer": "It goes without the features that can depend on when the person answered: {}. "
    "`deployment.after_answer` in `params.yaml` lists them.",
    "self_reported": "It goes without the features that look like other answers, or like the "
    "answering itself: {}. If a phone can know one without asking, name its column exactly in "
    "`--features` to let it in.",
    "rare": f"It ignores the features that fewer than {FEWEST_PEOPLE} people have, or differ in, "
    "since their means would give those people away: {}.",
}


def has_model(study: Study) -> bool:
    return bool(study.load_json("export/about")["inputs"])


def publishable(scores: pd.DataFrame) -> pd.DataFrame:
    """Without the values that rest on too few people."""
    return scores.assign(value=scores["value"].where(scores["people"] >= FEWEST_PEOPLE))


def own_scores(study: Study) -> pd.DataFrame:
    scores, tested = (
        study.load("export/scores").set_index("metric"),
        study.load("export/predictions"),
    )
    if tested.loc[tested["predicted"], "person"].nunique() < FEWEST_PEOPLE:
        scores.loc["precision", ["value", "low", "high"]] = float("nan")
    return publishable(scores)


def exported(study: Study) -> ExportedModel:
    params, facts = study.params, study.load_json("export/about")
    data, content = params.data, (study.results / "export" / "model.tflite").read_bytes()
    auc = own_scores(study).loc["auc", ["value", "low", "high"]]
    name = re.sub(r"\W+", "_", params.subject.lower())[:LONGEST_NAME].strip("_") or "model"
    about = study.load_json("table/about")
    description = Description(
        subject=params.subject,
        simulated=about["simulated"],
        file=f"{name}.tflite",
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
            "verdict": verdict.answer(auc),
        },
    )
    return ExportedModel(description, content)


def publish(study: Study) -> None:
    folder = study.reports / "model"
    text = f"{words.provenance(study.params, study.load_json('table/about')['simulated'])}\n\n{in_words(study)}\n"
    if has_model(study):
        (model := exported(study)).save(folder)
        text = card(study, model)
    write_text(folder / "README.md", f"# Model card: {words.text(study.params.subject)}\n\n{text}")


def in_words(study: Study) -> str:
    if not has_model(study):
        reasons = _left_out(study.load_json("export/about"))
        return " ".join([f"**{NO_MODEL}**, as no feature is left for it.", *reasons])
    scores = own_scores(study)
    questions = {"on new people": "auc", "within a person": "auc_within_person"}
    return "\n".join(
        f"- Does the exported model beat guessing {question}? **{verdict.answer(score)}.** "
        + (
            f"Its AUC is {words.interval(score)}."
            if pd.notna(score["value"])
            else "Too few people inform its AUC to give it."
        )
        for question, metric in questions.items()
        for score in [scores.loc[metric]]
    )


def _left_out(facts: dict[str, Any]) -> list[str]:
    return [text.format(words.listed(facts[key])) for key, text in LEFT_OUT.items() if facts[key]]


def method_in_words(study: Study) -> str:
    facts = study.load_json("export/about")
    tried, settings = words.count(facts["candidates"], "network"), facts["settings"]
    if not settings["nodes"]:
        return (
            f"The search tried {tried}, and the best did not clearly beat a logistic regression. "
            "So the model is that regression: a network with no hidden layer."
        )
    return (
        f"The search tried {tried}, and the best beat a logistic regression. It has hidden layers "
        f"of {words.listed(settings['nodes'])} nodes, and was trained by {settings['optimizer']} "
        f"at a rate of {settings['learning_rate']:g}."
    )


def features_in_words(study: Study) -> str:
    facts = study.load_json("export/about")
    kept = facts["by_strength"]
    named = kept[:MOST_NAMED] + ["others"] * (len(kept) > MOST_NAMED)
    sentences = [
        f"The file takes {words.count(len(facts['inputs']), 'feature')} and keeps {len(kept)}. "
        f"From the strongest: {words.listed(named)}.",
        *_left_out(facts),
    ]
    if study.load_json("table/about")["boredomapp"]:
        sentences.append(
            "BoredomApp read states and sensors at the answer; a phone reads them at the "
            "window's end."
        )
    if facts["sample"]:
        sentences.append(f"It was trained on a sample of {facts['sample']:,} rows.")
    return " ".join(sentences)


def card(study: Study, model: ExportedModel) -> str:
    about, folds = model.description, study.load("folds")
    scores = own_scores(study)
    at_threshold = ", ".join(
        f"{metric.replace('_', ' ')} {words.interval(scores.loc[metric])}"
        for metric in ("precision", "recall", "balanced_accuracy")
    )
    return f"""{words.provenance(study.params, study.load_json("table/about")["simulated"])}

A small model that gives the probability of {words.positive_class(study.params)}.
It was trained on {len(folds):,} answers from {folds["person"].nunique():,} people, of which {folds["positive"].mean():.0%} were positive.
{method_in_words(study)}

## Does it work?

{in_words(study)}

These are `new_people` scores with 95% intervals: the whole of this pipeline, from its search to its
threshold, was fitted without the people that it was tested on. At those thresholds: {at_threshold}.

## Inputs

{features_in_words(study)}

Give raw values as 32-bit floats, in the order of the JSON file, with NaN for a missing one.
The threshold for a nudge is {about.threshold:.3f}. With every kept feature missing the file gives 0, so that a phone
never nudges on nothing. The scores above count such rows at 0.

## Limits

- The scores hold for people, phones and moments like those of the study, and only answered moments were scored.
- It is for research and for gentle suggestions. It is no basis for a diagnosis, or for a decision about a person.
- The file holds weights, and each kept feature's typical value, mean and spread, over at least {FEWEST_PEOPLE} people. It holds no row of the data.
"""  # noqa: E501
