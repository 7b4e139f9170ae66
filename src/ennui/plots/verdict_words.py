"""The words that the verdict's figures and sentences share. They need no Matplotlib."""

import pandas as pd

from ennui.evaluation.verdict.questions import QUESTIONS
from ennui.plots import words

TITLES = {
    "new_people": "new people",
    "within_person": "within a person",
    "beyond_clock": "beyond the clock",
    "known_people": "known people",
}


def guessing(question: str) -> float:
    """A question's value if the sensors tell nothing."""
    return 0.0 if QUESTIONS[question].rival else 0.5


def answer(row: pd.Series) -> str:
    """A row of the verdicts in a few words."""
    if pd.isna(row["people"]):
        return "not asked"
    return f"{row['answer']}, a {row['size']} effect" if row["size"] else row["answer"]


def rival_name(question: str, timed: bool, own_rivals: bool) -> str:
    clock = ["the clock"] * (timed or not own_rivals) + ["the rival columns"] * own_rivals
    names = {"beyond_clock": clock, "known_people": ["their earlier answers", *clock]}
    return words.listed(names.get(question, ["guessing"]))
