"""The exported model's files: the network, its description and its card."""

import re

import pandas as pd

from ennui.core.study import Study
from ennui.core.writing import write_text
from ennui.phone.inputs import missing_codes
from ennui.phone.model import Description, Model, Rating, digest
from ennui.report.page import verdict, words

LONGEST_NAME = 60


def exported(study: Study) -> Model:
    params, facts = study.params, study.load_json("export/about")
    data, content = params.data, (study.results / "export" / "model.tflite").read_bytes()
    auc = study.load("export/scores").set_index("metric").loc["auc", ["value", "low", "high"]]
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
            missing=[*data.sentinels, *missing_codes("rating", about)],
        ),
        new_people={
            "auc": {end: None if pd.isna(value) else round(value, 4) for end, value in auc.items()},
            "verdict": verdict.answer(auc),
        },
    )
    return Model(description, content)


def publish(study: Study, model: Model) -> None:
    model.save(study.reports / "model")
    write_text(study.reports / "model" / "README.md", card(study, model))


def in_words(study: Study) -> str:
    scores = study.load("export/scores").set_index("metric")
    questions = {"on new people": "auc", "within a person": "auc_within_person"}
    return "\n".join(
        f"- Does the exported model beat guessing {question}? "
        f"**{verdict.answer(scores.loc[metric])}.** "
        f"Its AUC is {words.interval(scores.loc[metric])}."
        for question, metric in questions.items()
    )


def features_in_words(study: Study) -> str:
    facts = study.load_json("export/about")
    sentences = [
        f"The file takes {words.count(len(facts['inputs']), 'feature')} and keeps "
        f"{len(facts['by_strength'])}. From the strongest: {words.listed(facts['by_strength'])}."
    ]
    if facts["after_answer"]:
        sentences.append(
            "It goes without those that can depend on when the person answered: "
            f"{words.listed(facts['after_answer'])}."
        )
    if study.load_json("table/about")["boredomapp"]:
        sentences.append(
            "BoredomApp read states and sensors at the answer; a phone reads them at the "
            "window's end."
        )
    if facts["sample"]:
        sentences.append(f"It was trained on a sample of {facts['sample']:,} rows.")
    return " ".join(sentences)


def card(study: Study, model: Model) -> str:
    about, folds = model.description, study.load("folds")
    scores = study.load("export/scores").set_index("metric")
    at_threshold = ", ".join(
        f"{metric.replace('_', ' ')} {words.interval(scores.loc[metric])}"
        for metric in ("precision", "recall", "balanced_accuracy")
    )
    return f"""# Model card: {words.text(about.subject)}

{words.provenance(study)}

A small network that gives the probability of {words.positive_class(study)}.
It was trained on {len(folds):,} answers from {folds["person"].nunique():,} people, of which {folds["positive"].mean():.0%} were positive.

## Does it work?

{in_words(study)}

These are `new_people` scores with 95% intervals: the whole of this pipeline, from its search to its
threshold, was fitted without the people that it was tested on. At those thresholds: {at_threshold}.

## Inputs

{features_in_words(study)}

Give raw values as 32-bit floats, in the order of the JSON file, with NaN for a missing one.
The threshold for a nudge is {about.threshold:.3f}.

## Limits

- The scores hold for people, phones and moments like those of the study, and only answered moments were scored.
- It is for research and for gentle suggestions. It is no basis for a diagnosis, or for a decision about a person.
- The file holds weights, and each kept feature's median, mean and spread. It holds no row of the data.
"""  # noqa: E501
