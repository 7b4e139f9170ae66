"""The metrics of one fold, on all of its rows and with each person left out in turn.

Nearly every metric is a ratio of counts, so leaving a person out is a subtraction.
"""

import numpy as np

from ennui.search.objectives import auc, f1, f1_of_counts, pairs_won, precision_of_counts, ratio

METRICS = ["f1", "accuracy", "precision", "recall", "balanced_accuracy", "auc", "auc_within_person"]


def auc_within(person: np.ndarray, labels: np.ndarray, score: np.ndarray) -> float:
    """The AUC over all pairs of rows of one person, so active people count for more."""
    positive = labels.astype(bool)
    won, yes, no = _within(person, positive, score, person.max() + 1)
    return float(ratio(won.sum(), yes @ no))


OBJECTIVES = {"f1": f1, "auc": auc}


def leaving_out(
    person: np.ndarray, positive: np.ndarray, score: np.ndarray, predicted: np.ndarray, people: int
) -> dict[str, np.ndarray]:
    """Each metric without person 0, 1, ... and, last, with everyone.

    Where only one class is left, every metric but accuracy is NaN.
    """

    def each(values: np.ndarray) -> np.ndarray:
        return np.bincount(person, values, minlength=people + 1)

    def rest(counts: np.ndarray) -> np.ndarray:
        return counts.sum() - counts

    own_won, own_yes, own_no = _within(person, positive, score, people + 1)
    yes, no = rest(own_yes), rest(own_no)
    hits, alarms = rest(each(positive & predicted)), rest(each(~positive & predicted))

    own_auc = ratio(own_won, own_yes * own_no)
    won = pairs_won(positive, score)

    of_two_classes = {
        "f1": f1_of_counts(hits, yes - hits + alarms),
        "precision": precision_of_counts(hits, hits + alarms),
        "recall": ratio(hits, yes),
        "balanced_accuracy": (ratio(hits, yes) + 1 - ratio(alarms, no)) / 2,
        "auc": ratio(won[positive].sum() - each(won) + own_won, yes * no),
        "auc_within_person": ratio(rest(np.nan_to_num(own_auc)), rest(np.isfinite(own_auc) * 1)),
    }
    metrics = {name: np.where(yes * no > 0, v, np.nan) for name, v in of_two_classes.items()}
    metrics["accuracy"] = ratio(hits + no - alarms, yes + no)
    return {name: metrics[name] for name in METRICS}


def classes_leaving_out(
    person: np.ndarray, truth: np.ndarray, predicted: np.ndarray, people: int
) -> dict[str, np.ndarray]:
    """As `leaving_out`, for any number of classes. Means are over the classes that are left."""
    names, codes = np.unique([truth, predicted], return_inverse=True)
    counts = np.zeros((people + 1, len(names), len(names)))
    np.add.at(counts, (person, *codes), 1)
    rest = counts.sum(axis=0) - counts
    hits, true, said = rest.diagonal(0, 1, 2), rest.sum(axis=2), rest.sum(axis=1)

    def mean(by_class: np.ndarray) -> np.ndarray:
        return ratio(np.nansum(by_class * (true > 0), axis=1), (true > 0).sum(axis=1))

    return {
        "accuracy": ratio(hits.sum(axis=1), true.sum(axis=1)),
        "balanced_accuracy": mean(ratio(hits, true)),
        "f1": mean(f1_of_counts(hits, true + said - 2 * hits)),
    }


def precision_leaving_out(
    person: np.ndarray, positive: np.ndarray, score: np.ndarray, people: int
) -> dict[str, np.ndarray]:
    """As `leaving_out`, for the average precision, in which a guess scores the positives' share."""
    rank = np.unique(-score, return_inverse=True)[1]

    def average(kept: np.ndarray) -> np.ndarray:
        hits, said = (np.bincount(rank, rows) for rows in (positive & kept, kept))
        return ratio(np.nansum(hits * ratio(hits.cumsum(), said.cumsum())), hits.sum())

    return {"average_precision": np.array([average(person != left) for left in range(people + 1)])}


def best_threshold(labels: np.ndarray, score: np.ndarray) -> float:
    """The cut between two scores with the best balanced accuracy, or 0 if none beats a guess."""
    values, rank = np.unique(score, return_inverse=True)
    below = [np.bincount(rank[labels == label], minlength=len(values)).cumsum() for label in (0, 1)]
    gain = (below[0] * below[1][-1] - below[1] * below[0][-1])[:-1]
    if not (gain > 0).any():
        return 0.0
    return float(values[gain.argmax() :][:2].mean())


def _within(
    person: np.ndarray, positive: np.ndarray, score: np.ndarray, people: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each person: their own pairs that are ranked rightly, their positives and negatives."""
    yes, no = (np.bincount(person, side, minlength=people) for side in (positive, ~positive))
    # Sorting by person first, a positive row also beats every negative row of earlier people.
    by_person = person * len(score) + np.unique(score, return_inverse=True)[1]
    won = np.bincount(person, pairs_won(positive, by_person) * positive, minlength=people)
    return won - yes * (no.cumsum() - no), yes, no
