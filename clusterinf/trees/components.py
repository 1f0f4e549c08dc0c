"""Principal components of a cluster's standardised columns."""

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, eigsh

from clusterinf.arrays import Floats, Ints
from clusterinf.inputs.predictors import Predictors

PART_CELLS = 2**23
LARGEST_GRAM = 3000
# A variance this small beside the first is rounding error.
NEGLIGIBLE_VARIANCE = 1e-12
NEGLIGIBLE_LOADING = 1e-8


class Components(NamedTuple):
    scores: Floats  # n x k: the standardised columns times the loadings
    loadings: Floats  # members x k, orthonormal
    variances: Floats  # of the scores, decreasing


def principal_components(predictors: Predictors, members: Ints, k: int = 1, lead: int | None = None) -> Components:
    """The first k components of the columns `members`; fewer if their rank is lower, so none if all are constant.

    Each component correlates positively with the column `lead` (by default the first member), or, where that
    correlation is 0, with the first member that it correlates with at all.
    """
    members = np.asarray(members)
    n, m = predictors.n_rows, len(members)
    width = max(PART_CELLS // n, 1)
    parts = [slice(start, start + width) for start in range(0, m, width)]
    only_part = predictors.values(members) if len(parts) == 1 else None

    def values(part: slice) -> Floats:
        return predictors.values(members[part]) if only_part is None else only_part

    def combine(weights: Floats) -> Floats:
        return np.asarray(sum(values(part).T @ weights[part] for part in parts))

    def project(vectors: Floats) -> Floats:
        return np.concatenate([values(part) @ vectors for part in parts])

    if k < min(n, m) > LARGEST_GRAM and not predictors.constant[members].all():
        gram = LinearOperator((m, m), lambda weights: project(combine(weights)), dtype=float)
        squares, loadings = _leading(*eigsh(gram, k, v0=np.random.default_rng(0).standard_normal(m), tol=1e-10))
    elif m <= n:
        gram = np.zeros((m, m))
        for above, below in combinations_with_replacement(parts, 2):
            gram[below, above] = values(below) @ values(above).T
        squares, loadings = _leading(*_top_eigenpairs(gram, k))
    else:
        gram = sum((part.T @ part for part in map(values, parts)), np.zeros((n, n)))
        squares, directions = _leading(*_top_eigenpairs(gram, k))
        loadings = project(directions) / np.sqrt(squares)

    ranked = loadings if lead is None else np.vstack([loadings[members == lead], loadings])
    deciding = (np.abs(ranked) > NEGLIGIBLE_LOADING).argmax(axis=0)
    loadings = loadings * np.sign(ranked[deciding, np.arange(len(squares))])
    return Components(combine(loadings), loadings, squares / n)


def _top_eigenpairs(gram: Floats, k: int) -> tuple[Floats, Floats]:
    """Reads the lower triangle. LAPACK's drivers for a subset can lose eigenvalues that are tied."""
    size = len(gram)
    squares, vectors = linalg.eigh(gram, subset_by_index=(max(size - k, 0), size - 1), check_finite=False)
    if len(squares) < min(k, size):
        squares, vectors = np.linalg.eigh(gram)
    return squares[-k:], vectors[:, -k:]


def _leading(squares: Floats, vectors: Floats) -> tuple[Floats, Floats]:
    order = np.argsort(-squares, kind="stable")
    order = order[squares[order] > NEGLIGIBLE_VARIANCE * squares.max()]
    return squares[order], vectors[:, order]
