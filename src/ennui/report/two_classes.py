"""The study's answer in plain words, from the selected model's intervals."""

import pandas as pd

from ennui.plots import words

USEFUL = 0.6  # an interval that ends below this AUC rules out a model worth having
YES, NO, UNKNOWN = "Yes", "No", "Too little data to tell"
NOT_ASKED = "It cannot be asked"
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
    answers = found.apply(answer, axis="columns")
    return found.assign(answer=answers.where(found["model"].notna(), NOT_ASKED))


def in_words(scores: pd.DataFrame) -> str:
    rival = scores.query(
        "protocol == 'known_people' and model == 'person_mean' and metric == 'auc'"
    )
    lines = []
    for question, row in verdicts(scores).iterrows():
        score = f"Its AUC is {words.interval(row)}"
        if pd.isna(row["value"]):
            score = words.LATER_ANSWERS_NEED if pd.isna(row["model"]) else "It could not be scored"
        if question == "on known people" and rival["value"].notna().any():
            score += f", where their own rate, with no sensor, has {rival['value'].item():.2f}"
        if question != "within a person" and pd.notna(row.get("picked")):
            score += f". Inner folds picked {words.name(row)}"
        lines.append(f"- Does the model beat guessing {question}? **{row['answer']}.** {score}.")
    return "\n".join(lines)
