"""The second stage: the bottleneck distance between the loops of every two clips."""

import numpy as np
from gudhi import bottleneck_distance

from ennui.companions.shared.run import CompanionRun
from ennui.companions.topology.diagrams import longest
from ennui.companions.topology.settings import Settings
from ennui.core.workers import run_all
from ennui.core.writing import ensure_parent

PARTS = 40


def compute(run: CompanionRun) -> None:
    bars = run.settings(Settings).bottleneck.bars
    diagrams = [longest(flat.reshape(-1, 2), bars) for flat in run.load("features/clips")["loops"]]
    below = np.zeros((len(diagrams), len(diagrams)))
    for part, rows in enumerate(
        run_all(run, "Distances", _rows, [(diagrams, p) for p in range(PARTS)])
    ):
        below[part::PARTS] = rows
    np.save(ensure_parent(run.results / "distances" / "bottleneck.npy"), below + below.T)


def _rows(diagrams: list[np.ndarray], part: int) -> np.ndarray:
    """Rows of the lower triangle, interleaved so that all parts take about as long."""
    numbers = range(part, len(diagrams), PARTS)
    rows = np.zeros((len(numbers), len(diagrams)))
    for row, number in zip(rows, numbers, strict=True):
        row[:number] = [
            bottleneck_distance(diagrams[number], other, 0) for other in diagrams[:number]
        ]
    return rows
