"""Scores of graded predictions. Each is given with every person left out in turn, and then none."""

import numpy as np

from ennui.evaluation.verdict.answers import person_centred


def pair_counts(
    rating: np.ndarray, score: np.ndarray, group: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row: its pairs within its group whose ratings differ, and those ordered rightly.

    A tie in the score counts a half. Two ratings differ in one highest bit of their ranks, so each
    bit is a problem of two classes, and all pairs take n log n steps for each bit.
    """
    level, rank = (np.unique(values, return_inverse=True)[1] for values in (rating, score))
    levels, width = int(level.max()) + 1, len(rank)
    pairs, right = np.zeros(width), np.zeros(width)
    order = np.lexsort((rank, group))
    level, rank, group = level[order], rank[order], group[order]
    for bit in range((levels - 1).bit_length()):
        side = level >> bit
        keys = np.sort((group * 2 * levels + side) * width + rank)
        other = (group * 2 * levels + (side ^ 1)) * width
        start, below, upto, end = np.searchsorted(
            keys, [other, other + rank, other + rank + 1, other + width]
        )
        lower = (below + upto) / 2 - start
        pairs[order] += end - start
        right[order] += np.where(side & 1, lower, end - start - lower)
    return pairs, right


def own_pairs(
    rating: np.ndarray, score: np.ndarray, person: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each person: the pairs of their own answers that differ, and those ordered rightly."""
    pairs, right = pair_counts(rating, score, person)
    return np.bincount(person, pairs) / 2, np.bincount(person, right) / 2


def concordance(rating: np.ndarray, score: np.ndarray, person: np.ndarray) -> np.ndarray:
    """Over all pairs. For two classes it is the AUC."""
    every = (np.bincount(person, c) for c in pair_counts(rating, score, np.zeros_like(person)))
    pairs, right = (
        np.append(of_person.sum() / 2 - of_person + own, of_person.sum() / 2)
        for of_person, own in zip(every, own_pairs(rating, score, person), strict=True)
    )
    return _divide(right, pairs)


def concordance_between(rating: np.ndarray, score: np.ndarray, person: np.ndarray) -> np.ndarray:
    """Over pairs of two people's answers.

    It is the one for forecasts. A forecast has seen the person's earlier answers, so their own
    pairs are no fair test: a running mean orders them worse than noise does.
    """
    every = (np.bincount(person, c) for c in pair_counts(rating, score, np.zeros_like(person)))
    pairs, right = (
        of_person - 2 * own
        for of_person, own in zip(every, own_pairs(rating, score, person), strict=True)
    )
    return _divide(*(np.append(c.sum() / 2 - c, c.sum() / 2) for c in (right, pairs)))


def pair_noise(rating: np.ndarray, score: np.ndarray, person: np.ndarray) -> np.ndarray:
    """How each person's part in `concordance_between` differs between two halves of the others.

    The squares add up to twice the variance that belongs to pairs of people, and to no one person.
    """
    own, half, every = (
        np.array([np.bincount(person, count) for count in pair_counts(rating, score, group)])
        for group in (person, person % 2, np.zeros_like(person))
    )
    (near, near_right), (far, far_right) = half - own, every - half
    gap = _divide(near_right * far - far_right * near, np.sqrt(near * far))
    return np.nan_to_num(gap) / max((near + far).sum() / 2, 1)


def concordance_within(rating: np.ndarray, score: np.ndarray, person: np.ndarray) -> np.ndarray:
    """The mean of people's own concordances, each weighted by their pairs for each answer.

    That weight grows with a person's answers, as precision does, and is small if they rarely vary.
    """
    pairs, right = own_pairs(rating, score, person) / np.bincount(person).clip(1)
    return _divide(leaving_out(right), leaving_out(pairs))


def correlation_within(rating: np.ndarray, score: np.ndarray, person: np.ndarray) -> np.ndarray:
    y, x = person_centred(rating, person), person_centred(score, person)
    xy, xx, yy = (leaving_out(np.bincount(person, product)) for product in (x * y, x * x, y * y))
    return _divide(xy, np.sqrt(np.abs(xx * yy)))


def rmse(rating: np.ndarray, predicted: np.ndarray, person: np.ndarray) -> np.ndarray:
    squares = leaving_out(np.bincount(person, (predicted - rating) ** 2))
    return np.sqrt(_divide(squares, leaving_out(np.bincount(person))))


def leaving_out(by_person: np.ndarray) -> np.ndarray:
    """A sum over people without each one, and then with all."""
    total = by_person.sum(axis=0, keepdims=True)
    return np.concatenate([total - by_person, total])


def _divide(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, np.nan)
