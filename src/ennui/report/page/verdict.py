"""The study's answer in plain words, from the selected model's intervals."""

import pandas as pd

from ennui.report.page.words import interval

USEFUL = 0.6  # an interval that ends below this AUC rules out a model worth having
YES, NO, UNKNOWN = "Yes", "No", "Too little data to tell"
QUESTIONS = {
    "on new people": ("new_people", "auc"),
    "on known people": ("known_people", "auc"),
    "within a person": ("new_people", "auc_within_person"),
}


def answer(auc: pd.Series) -> str:
    if auc["low"] > 0.5:
        return YES
    return NO if auc["high"] < USEFUL else UNKNOWN


def verdicts(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each question, with its score and its `answer`."""
    selected = scores[scores["model"] == "selected"].set_index(["protocol", "metric"])
    found = selected.reindex(list(QUESTIONS.values())).set_axis(list(QUESTIONS))
    return found.assign(answer=found.apply(answer, axis="columns"))


def in_words(scores: pd.DataFrame) -> str:
    rival = scores.query(
        "protocol == 'known_people' and model == 'person_mean' and metric == 'auc'"
    )
    lines = []
    for question, row in verdicts(scores).iterrows():
        score = "It could not be scored" if pd.isna(row["value"]) else f"Its AUC is {interval(row)}"
        if question == "on known people" and rival["value"].notna().any():
            score += f", where their own rate, with no sensor, has {rival['value'].item():.2f}"
        lines.append(f"- Does the model beat guessing {question}? **{row['answer']}.** {score}.")
    return "\n".join(lines)
