"""Small simulated studies that several test files share."""

import numpy as np
import pandas as pd

from benchmarks.scenarios import blocks


def planted(seed=0, n=120, p=60, rho=0.7, effects=(3, 27), strength=1.0):
    """Blocks of five correlated columns named v0, v1, ..., and a response with the given effects."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(blocks(rng, n, p, rho, 5)).add_prefix("v")
    y = strength * X.iloc[:, list(effects)].sum(axis=1) + rng.standard_normal(n)
    return X, y.rename("outcome")


def as_sets(result):
    return {frozenset(cluster) for cluster in result.clusters}


def members(result):
    return {member for cluster in result.clusters for member in cluster}
