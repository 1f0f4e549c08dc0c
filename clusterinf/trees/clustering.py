"""Hierarchical clustering of the predictors."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from clusterinf.inputs.design import prepare_predictors
from clusterinf.inputs.predictors import Predictors
from clusterinf.trees.annotations import read_blocks, read_positions
from clusterinf.trees.signs import align_signs
from clusterinf.trees.tree import Tree


def cluster_variables(X: Any, method: str = "average", distance: str = "correlation", missing: str = "error") -> Tree:
    """Cluster the columns of X."""
    predictors = prepare_predictors(X, missing)
    tree = build_tree(predictors, method, distance)
    return replace(tree, signs=align_signs(tree, predictors).signs)


def build_tree(
    predictors: Predictors,
    method: str = "average",
    distance: str = "correlation",
    *,
    blocks: Any = None,
    positions: Any = None,
) -> Tree:
    columns = predictors.columns
    blocks, positions = read_blocks(blocks, columns), read_positions(positions, columns)
    values = predictors.values()
    distances = np.maximum(1 - np.abs(squareform(values @ values.T, checks=False)) / predictors.n_rows, 0)
    linkage = hierarchy.linkage(distances, method) if len(values) > 1 else np.empty((0, 4))
    return Tree(linkage, columns.names, method, distance, blocks=blocks, positions=positions)
