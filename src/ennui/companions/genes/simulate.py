"""Time courses from a known network, in which each gene follows its parents with noise."""

import numpy as np
import pandas as pd

from ennui.companions.genes.series import Experiment


def simulate(seed: int, genes: int = 12, replicates: int = 3, times: int = 8) -> Experiment:
    """By default of the size of the paper's smallest set. All but the first two have parents."""
    rng, weights = np.random.default_rng(seed), np.zeros((genes, genes))
    for child in range(2, genes):
        parents = rng.choice(child, rng.integers(1, 3), replace=False)
        weights[parents, child] = rng.choice([-0.8, 0.8], len(parents)) / np.sqrt(len(parents))
    noise = np.where(weights.any(axis=0), 0.6, 1)
    values = rng.normal(size=(replicates, times, genes))
    for time in range(1, times):
        values[:, time] = values[:, time - 1] @ weights + noise * values[:, time]
    names = [f"G{number + 1}" for number in range(genes)]
    index = pd.MultiIndex.from_product(
        [range(replicates), range(times)], names=["replicate", "time"]
    )
    truth = [(names[parent], names[child]) for parent, child in np.argwhere(weights)]
    return Experiment("planted", pd.DataFrame(values.reshape(-1, genes), index, names), [], truth)
