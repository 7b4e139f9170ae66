"""Classification trees with exact splits, grown by scikit-learn's rules but without sorting.

Each feature is replaced once by its ranks. A node then adds up its rows' weights by rank, and
reads the sums in order. All kernels are in this file, as Numba's cache misses changes elsewhere.
Hot loops index with `range` and unsigned numbers, which Numba compiles to the tightest code.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit, uint64
from numba.cpython.unsafe.numbers import trailing_zeros

# A tree is an array of nodes, root first. `left` is 0 in a leaf; the right child follows the left.
NODE = np.dtype(
    [("feature", "i4"), ("left", "i4"), ("threshold", "f8"), ("positive_share", "f8")], align=True
)

# A tally holds a weight in its high bits and a number of rows in its low bits, so one integer
# addition sums both, without rounding.
COUNT_BITS = 22
COUNT_MASK = 2**COUNT_BITS - 1
WEIGHT_BITS = 62 - COUNT_BITS

NEAREST = np.float32(1e-7)  # scikit-learn never cuts between values that are closer
NO_GAIN = -1.0  # below zero, because a split that gains nothing is still made

kernel = njit(cache=True, nogil=True, error_model="numpy")
inlined = njit(cache=True, nogil=True, error_model="numpy", forceinline=True)


class Ranked(NamedTuple):
    """Training rows, prepared once for any number of trees."""

    codes: np.ndarray  # [feature, row]: twice the rank of the value, plus the row's label
    levels: np.ndarray  # [feature, rank]: the distinct values, ascending
    level_counts: np.ndarray
    labels: np.ndarray


class Rules(NamedTuple):
    """How a tree grows, in the terms of scikit-learn's `DecisionTreeClassifier`."""

    entropy: bool
    random_splitter: bool
    max_depth: int
    max_features: int
    min_samples_split: int = 2
    min_samples_leaf: int = 1


class Memo(NamedTuple):
    """What trees with the same data and rules found in a node, for others that reach its rows.

    It only saves work, so a newer node may take over a slot.
    """

    fingerprints: np.ndarray  # [slot]
    ceilings: np.ndarray  # [slot, feature]: no split on the feature gains more


class Members(NamedTuple):
    """The rows in a node."""

    rows: np.ndarray
    tallies: np.ndarray
    total: tuple[int, int]  # the sums of the negative and of the positive rows' tallies


class Histogram(NamedTuple):
    """Room for one feature of one node. It is all zero between uses."""

    sums: np.ndarray  # [code]: the sum of the rows' tallies
    occupied: np.ndarray  # a bit for each rank, so that a small node skips the empty ones


def new_memo(data: Ranked, slots: int = 1) -> Memo:
    return Memo(np.zeros(slots, np.uint64), np.empty((slots, len(data.codes))))


def rank(x: np.ndarray, labels: np.ndarray) -> Ranked:
    """Values are compared in single precision, as in scikit-learn."""
    if len(x) > COUNT_MASK:
        raise ValueError(f"A tree takes at most {COUNT_MASK:,} training rows, not {len(x):,}.")
    codes = np.empty(x.T.shape, np.uint32)
    levels = np.zeros(x.T.shape, np.float32)
    level_counts = np.empty(x.shape[1], np.int64)
    for feature, column in enumerate(x.T.astype(np.float32)):
        distinct, ranks = np.unique(column, return_inverse=True)
        apart = distinct[1:] > distinct[:-1] + NEAREST
        ranks, distinct = np.r_[0, apart.cumsum()][ranks], distinct[np.r_[apart, True]]
        codes[feature] = 2 * ranks + labels
        levels[feature, : len(distinct)] = distinct
        level_counts[feature] = len(distinct)
    return Ranked(codes, levels, level_counts, labels.astype(np.uint8))


@kernel
def grow(data: Ranked, weights: np.ndarray, rules: Rules, seed: int, memo: Memo) -> np.ndarray:
    """A tree of the rows that have weight.

    A node's random choices depend only on its path, so a shallow tree is the top of a deep one.
    """
    all_rows = np.flatnonzero(weights).astype(np.uint32)
    tree = np.empty(2 * len(all_rows) + 1, NODE)
    tallies = np.empty(len(all_rows), np.int64)
    features = np.empty(len(data.codes), np.int64)
    histogram = Histogram(
        np.zeros(2 * len(weights), np.int64), np.zeros(len(weights) // 64 + 1, np.uint64)
    )
    fewest_rows = max(rules.min_samples_split, 2 * rules.min_samples_leaf)

    size = 1
    waiting = [(0, 0, len(all_rows), 0, _scramble(uint64(seed)))]
    while waiting:
        index, start, end, depth, state = waiting.pop()
        node, rows = tree[index], all_rows[start:end]
        negative, positive = _class_weights(data.labels, weights, rows)
        node.feature, node.left, node.threshold = 0, 0, 0.0
        node.positive_share = positive / (negative + positive)
        if depth >= rules.max_depth or len(rows) < fewest_rows or min(negative, positive) == 0:
            continue
        members = _tally(data.labels, weights, rows, negative + positive, tallies)
        ceilings = _recall(memo, members)
        feature, threshold = _choose_split(
            data, members, rules, state, ceilings, features, histogram
        )
        if feature < 0:
            continue
        node.feature, node.left, node.threshold = feature, size, threshold
        middle = start + _partition(data.codes[feature], data.levels[feature], rows, threshold)
        waiting.append((size, start, middle, depth + 1, _scramble(state)))
        waiting.append((size + 1, middle, end, depth + 1, _scramble(~state)))
        size += 2
    return tree[:size].copy()


@kernel
def score(tree: np.ndarray, x: np.ndarray, max_depth: int) -> np.ndarray:
    """The share of positive weight in the node where each row stops."""
    shares = np.empty(len(x))
    for row in range(len(x)):
        index = 0
        for _ in range(max_depth):
            node = tree[index]
            if node.left == 0:
                break
            index = node.left + (np.float32(x[row, node.feature]) > node.threshold)
        shares[row] = tree[index].positive_share
    return shares


@kernel
def _class_weights(
    labels: np.ndarray, weights: np.ndarray, rows: np.ndarray
) -> tuple[float, float]:
    negative = positive = 0.0
    for row in rows:
        negative += weights[row] * (1 - labels[row])
        positive += weights[row] * labels[row]
    return negative, positive


@kernel
def _tally(
    labels: np.ndarray, weights: np.ndarray, rows: np.ndarray, weight: float, tallies: np.ndarray
) -> Members:
    """Scales the node's `weight` to fill the bits, by a power of two to keep counts exact."""
    scale = math.ldexp(1.0, WEIGHT_BITS - math.frexp(weight)[1])
    negative = positive = 0
    for i, row in enumerate(rows):
        tallies[i] = (max(int(weights[row] * scale), 1) << COUNT_BITS) + 1
        negative += tallies[i] * (1 - labels[row])
        positive += tallies[i] * labels[row]
    return Members(rows, tallies, (negative, positive))


@kernel
def _recall(memo: Memo, members: Members) -> np.ndarray:
    """The ceilings for these rows and weights, by whatever path they came together."""
    fingerprint = uint64(0)
    for i in range(len(members.rows)):
        fingerprint += _scramble(uint64(members.tallies[i] + members.rows[i]))
    slot = fingerprint % uint64(len(memo.fingerprints))
    if memo.fingerprints[slot] != fingerprint:
        memo.fingerprints[slot] = fingerprint
        memo.ceilings[slot] = np.inf
    return memo.ceilings[slot]


@kernel
def _choose_split(
    data: Ranked,
    members: Members,
    rules: Rules,
    state: np.uint64,
    ceilings: np.ndarray,
    features: np.ndarray,
    histogram: Histogram,
) -> tuple[int, float]:
    """The best of `max_features` random features, or of more while all have been constant."""
    for i in range(len(features)):
        features[i] = i
    best_gain, best_feature, best_threshold, any_varied = NO_GAIN, -1, 0.0, False
    for drawn in range(len(features)):
        if drawn >= rules.max_features and any_varied:
            break
        pick = drawn + int(_uniform(state, 2 * drawn) * (len(features) - drawn))
        feature, features[pick] = features[pick], features[drawn]
        if any_varied and ceilings[feature] <= best_gain:
            continue
        codes, levels = data.codes[feature], data.levels[feature, : data.level_counts[feature]]
        if rules.random_splitter:
            place = _uniform(state, 2 * drawn + 1)
            gain, threshold, varied = _random_cut(codes, levels, members, rules, best_gain, place)
        else:
            _fill(histogram, codes, len(levels), members)
            gain, threshold, varied = _best_cut(histogram, levels, members.total, rules, best_gain)
            ceilings[feature] = gain
        any_varied |= varied
        if gain > best_gain:
            best_gain, best_feature, best_threshold = gain, feature, threshold
    return best_feature, best_threshold


@inlined
def _fill(histogram: Histogram, codes: np.ndarray, level_count: int, members: Members) -> None:
    (sums, occupied), (rows, tallies, _) = histogram, members
    if level_count <= 64:  # the bits then fit in a register
        bits = uint64(0)
        for i in range(len(rows)):
            code = codes[rows[i]]
            sums[code] += tallies[i]
            bits |= uint64(1) << uint64(code >> 1)
        occupied[0] = bits
    else:
        for i in range(len(rows)):
            code = codes[rows[i]]
            sums[code] += tallies[i]
            occupied[uint64(code >> 7)] |= uint64(1) << uint64((code >> 1) & 63)


@inlined
def _best_cut(
    histogram: Histogram, levels: np.ndarray, total: tuple[int, int], rules: Rules, to_beat: float
) -> tuple[float, float, bool]:
    """A feature's best gain (at least `to_beat`), its threshold, and whether the feature varies."""
    sums, occupied = histogram
    negative = positive = previous = ranks_seen = 0
    threshold = 0.0
    for word in range((len(levels) + 63) // 64):
        bits, occupied[word] = occupied[word], 0
        while bits:
            level = 64 * word + np.int64(trailing_zeros(bits))  # type: ignore[call-arg]
            bits &= bits - uint64(1)
            gain = _gain((negative, positive), total, rules, to_beat)
            if gain > to_beat:
                to_beat, threshold = gain, levels[previous] / 2 + levels[level] / 2
            negative += sums[uint64(2 * level)]
            positive += sums[uint64(2 * level + 1)]
            sums[uint64(2 * level)] = sums[uint64(2 * level + 1)] = 0
            previous, ranks_seen = level, ranks_seen + 1
    return to_beat, threshold, ranks_seen > 1


@inlined
def _random_cut(
    codes: np.ndarray,
    levels: np.ndarray,
    members: Members,
    rules: Rules,
    to_beat: float,
    place: float,
) -> tuple[float, float, bool]:
    """The gain at a `place` from the lowest value (0) to the highest (1), as from `_best_cut`."""
    rows, tallies, total = members
    first = last = codes[rows[0]]
    for i in range(len(rows)):
        first, last = min(first, codes[rows[i]]), max(last, codes[rows[i]])
    low, high = np.float64(levels[first >> 1]), np.float64(levels[last >> 1])
    threshold = low + place * (high - low)
    first_right = 2 * np.searchsorted(levels, threshold, side="right")
    both = positive = 0
    for i in range(len(rows)):
        code = np.int64(codes[rows[i]])
        goes_left = (code - first_right) >> 63  # all ones or zero: a branch would be mispredicted
        both += tallies[i] & goes_left
        positive += (tallies[i] & goes_left) * (code & 1)
    return _gain((both - positive, positive), total, rules, to_beat), threshold, bool(low < high)


@inlined
def _gain(left: tuple[int, int], total: tuple[int, int], rules: Rules, to_beat: float) -> float:
    """A multiple of a split's fall in impurity, or NO_GAIN if it is not allowed or cannot win."""
    negative, positive = float(total[0] >> COUNT_BITS), float(total[1] >> COUNT_BITS)
    left_negative, left_positive = float(left[0] >> COUNT_BITS), float(left[1] >> COUNT_BITS)
    left_weight = left_negative + left_positive
    balance = left_weight * (negative + positive - left_weight)
    contrast = (left_positive * negative - left_negative * positive) ** 2
    # Gini's gain is a multiple of chi-squared, which also bounds the information gain.
    if contrast <= to_beat * balance:
        return NO_GAIN
    left_rows, rows = (left[0] + left[1]) & COUNT_MASK, (total[0] + total[1]) & COUNT_MASK
    if min(left_rows, rows - left_rows) < rules.min_samples_leaf:
        return NO_GAIN
    if rules.entropy:
        return _information(left_negative, left_positive, negative, positive, to_beat)
    return contrast / balance


@kernel
def _information(
    left_negative: float, left_positive: float, negative: float, positive: float, to_beat: float
) -> float:
    """The information gain on the scale of `_gain`. A tight bound spares most logarithms."""
    weight = negative + positive
    scale = negative * positive / weight
    left = left_negative + left_positive
    left_share, right_share = left / weight, (weight - left) / weight
    cells = (
        (left_negative, left_share * negative),
        (left_positive, left_share * positive),
        (negative - left_negative, right_share * negative),
        (positive - left_positive, right_share * positive),
    )
    bound = 0.0
    for observed, expected in cells:
        bound += (observed - expected) ** 2 / (expected + min(observed, expected))
    if scale * bound <= to_beat:
        return NO_GAIN
    # Summed side by side, so that rounding favours neither a split nor its mirror image.
    sides = _surprise(*cells[0]) + _surprise(*cells[1]), _surprise(*cells[2]) + _surprise(*cells[3])
    return scale * max(sides[0] + sides[1], 0.0)


@inlined
def _surprise(observed: float, expected: float) -> float:
    return observed * math.log(observed / expected) if observed else 0.0


@kernel
def _partition(codes: np.ndarray, levels: np.ndarray, rows: np.ndarray, threshold: float) -> int:
    """Moves the rows at or below the threshold to the front, and counts them."""
    middle = 0
    for i, row in enumerate(rows):
        rows[i], rows[middle] = rows[middle], row
        middle += levels[codes[row] >> 1] <= threshold
    return middle


@kernel
def _uniform(state: np.uint64, draw: int) -> float:
    return (_scramble(state + uint64(draw + 1)) >> uint64(11)) / 2.0**53


@kernel
def _scramble(state: np.uint64) -> np.uint64:
    """One step of the SplitMix64 generator."""
    state += uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> uint64(27))) * uint64(0x94D049BB133111EB)
    return state ^ (state >> uint64(31))
