"""One feature for each cluster of a partition."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from clusterinf.arrays import Ints
from clusterinf.inputs.predictors import Predictors
from clusterinf.trees.features import Features
from clusterinf.trees.signs import align_signs
from clusterinf.trees.tree import Tree


def signed_means(predictors: Predictors, clusters: Sequence[Ints]) -> Features:
    """Each member of a cluster, in turn, takes the sign that agrees with the sum of those before it."""
    sizes, order = np.array([len(members) for members in clusters]), np.concatenate(clusters)
    stop = np.cumsum(sizes)
    outside = np.setdiff1d(np.arange(predictors.n_columns), order)
    tree, roots = _chains(np.append(order, outside), np.append(sizes, np.ones_like(outside)))
    signs, spreads = align_signs(tree, predictors)
    spreads = spreads[roots[: len(clusters)]]
    return Features(predictors, order, signs, stop - sizes, stop, np.where(spreads > 0, spreads, np.inf))


def _chains(order: Ints, sizes: Ints) -> tuple[Tree, Ints]:
    """A tree that gathers each run of `order` one column at a time and then chains the runs; and each run's node."""
    p, stop = len(order), np.cumsum(sizes)
    joins = np.ones(p, bool)
    joins[stop - sizes] = False
    gathered = np.where(joins, p - 1 + np.cumsum(joins), order)
    roots, places = gathered[stop - 1], np.flatnonzero(joins)
    chained = np.append(roots[0], p + len(places) + np.arange(len(roots) - 1))
    linkage = np.zeros((p - 1, 4))
    linkage[:, 0], linkage[:, 1] = np.append(gathered[places - 1], chained[:-1]), np.append(order[places], roots[1:])
    return Tree(linkage, pd.RangeIndex(p)), roots
