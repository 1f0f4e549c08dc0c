"""Designs and summaries that the tests of trees share."""

import numpy as np
import pandas as pd

LINKAGES = ["average", "single", "complete", "mcquitty", "median", "centroid", "ward.D", "ward.D2"]


def block_design(n, n_blocks, size, rho=0.8, seed=0):
    """Consecutive blocks of equicorrelated columns with random signs."""
    rng = np.random.default_rng(seed)
    shared = rng.standard_normal((n, n_blocks)).repeat(size, axis=1)
    X = np.sqrt(rho) * shared + np.sqrt(1 - rho) * rng.standard_normal(shared.shape)
    return X * rng.choice([-1, 1], X.shape[1])


def with_categories(X, seed=0):
    """A data frame with three four-level variables, two of them identical."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(X).add_prefix("x")
    first, second = (rng.permutation(np.resize(list("abcd"), len(X))) for _ in range(2))
    frame.insert(1, "site", first)
    return frame.assign(lab=first, diet=second)


def node_heights(tree):
    """The height of each merge, under the set of its members' labels."""
    p = tree.n_leaves
    return {frozenset(tree.labels[tree.members(node)]): tree.heights[node] for node in range(p, 2 * p - 1)}


def same_partition(first, second):
    return np.array_equal(pd.factorize(np.asarray(first))[0], pd.factorize(np.asarray(second))[0])
