"""A simulated study whose truth is known."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

N_SAMPLES, N_BLOCKS, BLOCK_SIZE, N_PLANTED = 200, 50, 10, 4
CORRELATION = 0.9
DESCRIPTION = (
    f"A simulated study: {N_SAMPLES} samples, and {N_BLOCKS * BLOCK_SIZE} genes in blocks of {BLOCK_SIZE} that "
    f"correlate at {CORRELATION}.\nOne gene in each of {N_PLANTED} blocks moves the trait."
)


class SimulatedStudy(NamedTuple):
    X: pd.DataFrame
    y: pd.Series
    covariates: pd.DataFrame
    planted: dict[str, list[str]]  # each causal gene's block


def simulate_study(seed: int) -> SimulatedStudy:
    rng = np.random.default_rng(seed)
    shared = rng.standard_normal((N_SAMPLES, N_BLOCKS)).repeat(BLOCK_SIZE, axis=1)
    genes = [f"gene{number:03}" for number in range(N_BLOCKS * BLOCK_SIZE)]
    X = pd.DataFrame(
        CORRELATION**0.5 * shared + (1 - CORRELATION) ** 0.5 * rng.standard_normal(shared.shape), columns=genes
    )
    starts = BLOCK_SIZE * np.sort(rng.choice(N_BLOCKS, N_PLANTED, replace=False))
    planted = {genes[start + rng.integers(BLOCK_SIZE)]: genes[start : start + BLOCK_SIZE] for start in starts}
    covariates = pd.DataFrame({"age": rng.integers(20, 80, N_SAMPLES), "sex": rng.choice(["F", "M"], N_SAMPLES)})
    y = X[list(planted)] @ rng.choice([-1, 1], N_PLANTED) + covariates["age"] / 40 + rng.standard_normal(N_SAMPLES)
    return SimulatedStudy(X, y.rename("trait"), covariates, planted)


def compare_with_truth(clusters: Sequence[Sequence[Any]], planted: dict[str, list[str]]) -> str:
    lines = [f"{'Planted gene':14}{'Its block':22}Found cluster"]
    for gene, block in planted.items():
        found = next((", ".join(cluster) for cluster in clusters if gene in cluster), "missed")
        lines.append(f"{gene:14}{f'{block[0]} to {block[-1]}':22}{found}")
    false = [cluster for cluster in clusters if planted.keys().isdisjoint(cluster)]
    lines += [f"{'none':36}{', '.join(cluster)}" for cluster in false]
    n_found = sum(any(gene in cluster for cluster in clusters) for gene in planted)
    return "\n".join([*lines, f"Found {n_found} of {len(planted)} planted genes, and {len(false)} false cluster(s)."])
