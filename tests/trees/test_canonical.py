"""Clustering by canonical correlation."""

from itertools import combinations

import numpy as np
import pytest
from scipy.linalg import orth

from clusterinf import InputError, cluster_variables
from tests.trees.designs import block_design, same_partition, with_categories


def canonical_correlations(X, clusters):
    bases = {name: orth(X[:, members] - X[:, members].mean(axis=0)) for name, members in clusters.items()}
    return {(a, b): np.linalg.norm(bases[a].T @ bases[b], 2) for a, b in combinations(sorted(clusters), 2)}


@pytest.mark.parametrize(("n", "rho", "seed"), [(80, 0.7, 0), (80, 0.0, 1), (30, 0.95, 2), (12, 0.8, 3), (5, 0.5, 4)])
def test_each_merge_is_the_brute_force_choice(n, rho, seed):
    X = block_design(n, 6, 4, rho, seed)
    X = np.column_stack([X, X[:, 0] + X[:, 5], -X[:, 9]])
    tree = cluster_variables(X, "canonical")
    clusters = {column: [column] for column in range(26)}
    for node, (a, b) in enumerate(tree.children, 26):
        rhos = canonical_correlations(X, clusters)
        assert rhos[a, b] == pytest.approx(max(rhos.values()), abs=1e-10)
        assert tree.heights[node] == pytest.approx(1 - rhos[a, b], abs=1e-10)
        clusters[node] = clusters.pop(a) + clusters.pop(b)


@pytest.mark.parametrize("n", [15, 200])
def test_cuts_bound_and_minimise_the_correlation_between_clusters(n):
    X = block_design(n, 5, 4, 0.9)
    tree = cluster_variables(X, "canonical")
    assert (np.diff(tree.linkage[:, 2]) < 0).any()

    def largest(labels):
        return max(canonical_correlations(X, {label: labels == label for label in set(labels)}).values())

    every_level = [largest(tree.cut(n_clusters=k)) for k in range(2, 21)]
    assert largest(tree.cut(most_separated=True)) == pytest.approx(min(every_level))
    assert largest(tree.cut(height=1 - 0.95)) < 0.95


def test_constants_and_categories_leave_the_best_cut_alone():
    frame = with_categories(block_design(300, 3, 4, 0.9)).assign(constant=1.0)
    tree = cluster_variables(frame, "canonical")
    assert same_partition(tree.cut(n_clusters=16), [name.split("=")[0] for name in tree.labels])
    without = cluster_variables(frame.drop(columns="constant"), "canonical")
    assert same_partition(tree.cut(most_separated=True)[:-1], without.cut(most_separated=True))


def test_too_many_columns_are_refused():
    with pytest.raises(InputError, match="7,000 columns"):
        cluster_variables(block_design(4, 7001, 1), "canonical")
