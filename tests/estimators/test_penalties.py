"""Representatives, and the groups and weights of the multi-layer penalty."""

import numpy as np
import pytest
from scipy.cluster import hierarchy

import clusterinf as ci
from tests.estimators.designs import blocks, respond, standardised


@pytest.mark.parametrize("own_clusters", [True, False])
@pytest.mark.parametrize("representative", ["signed_mean", "pc", "prototype"])
def test_negating_columns_only_changes_signs(representative, own_clusters):
    X, labels = blocks()
    y, flips = respond(X), np.random.default_rng(0).choice([-1, 1], 20)
    estimator = ci.ClusterRepresentativeLasso(0.02, None if own_clusters else labels, representative)
    coef = estimator.fit(X, y).coef_
    assert coef.any()
    np.testing.assert_allclose(estimator.fit(X * flips, y).coef_, coef * flips, atol=1e-9)


def test_the_plain_mean_cancels_and_the_signed_mean_does_not():
    X, labels = blocks(100, rho=0.95)
    y, X = respond(X), X * np.resize([1, -1], 20)
    signed, plain = (ci.ClusterRepresentativeLasso(0.05, labels, kind).fit(X, y) for kind in ("signed_mean", "mean"))
    assert signed.score(X, y) > 0.7 > 0.3 > plain.score(X, y)


@pytest.mark.parametrize("representative", ["signed_mean", "mean", "pc", "prototype"])
def test_it_is_the_lasso_on_the_representatives(representative):
    X, labels = blocks()
    y, parts = respond(X), np.split(standardised(X), 5, axis=1)
    first = [np.linalg.svd(part, full_matrices=False)[2][0] for part in parts]
    loadings = {"pc": first, "prototype": [np.eye(4)[np.abs(v).argmax()] for v in first]}.get(representative)
    R = np.column_stack([part @ v for part, v in zip(parts, loadings or np.ones((5, 4)), strict=True)])
    expected = ci.ClusterGroupLasso(0.05, range(5)).fit(R, y).predict(R)
    np.testing.assert_allclose(
        ci.ClusterRepresentativeLasso(0.05, labels, representative).fit(X, y).predict(X), expected
    )


@pytest.mark.parametrize("cap", [None, 3])
def test_a_node_takes_the_smallest_weight_of_the_levels_it_lasts(cap):
    X = blocks()[0]
    tree = ci.cluster_variables(X)
    expected, heights = {}, tree.linkage[:, 2]
    for merges in range(1, 19):
        labels = hierarchy.cut_tree(tree.linkage, 20 - merges).ravel()
        for label in np.unique(labels):
            group = tuple(np.flatnonzero(labels == label))
            if len(group) <= (cap or 20):
                weight = np.sqrt(len(group) / (heights[merges] - heights[merges - 1]))
                expected[group] = min(weight, expected.get(group, np.inf))
    path = ci.MultiLayerGroupLasso(tree=tree.linkage, max_cluster_size=cap, n_alphas=2).path(X, respond(X))
    assert dict(zip(map(tuple, path.groups), path.weights, strict=True)) == pytest.approx(expected)
    assert all(np.array_equal(tree.members(v), group) for v, group in zip(path.problem.nodes, path.groups, strict=True))


@pytest.mark.parametrize("cap", [1, 2, None])
def test_tied_heights_leave_every_column_in_a_group(cap):
    X = blocks(p=4)[0]
    tied = [[0, 1, 0.5, 2], [2, 3, 0.5, 2], [4, 5, 0.5, 4]]
    path = ci.MultiLayerGroupLasso(tree=tied, max_cluster_size=cap).path(X, respond(X))
    assert np.isfinite(path.weights).all() and set(np.concatenate(path.groups)) == {0, 1, 2, 3}
    assert max(map(len, path.groups)) <= (cap or 4)


def test_a_users_weights_can_pick_one_partition():
    X, labels = blocks()
    y, tree = respond(X), ci.cluster_variables(X)
    weights = np.where(tree.sizes == 4, 2.0, np.inf)
    layered = ci.MultiLayerGroupLasso(0.05, tree, weights=weights).fit(X, y)
    np.testing.assert_allclose(layered.coef_, ci.ClusterGroupLasso(0.05, labels).fit(X, y).coef_, atol=1e-8)


def test_overlap_equals_duplicated_columns():
    X = blocks(p=8)[0]
    y, groups = respond(X), [[0, 1, 2, 3, 4], [3, 4, 5], [0, 5, 6, 7]]
    copies = X[:, np.concatenate(groups)]
    expected = ci.ClusterGroupLasso(0.02, np.repeat([0, 1, 2], [5, 3, 4])).fit(copies, y).predict(copies)
    np.testing.assert_allclose(ci.MultiLayerGroupLasso(0.02, clusters=groups).fit(X, y).predict(X), expected, atol=1e-8)


@pytest.mark.parametrize("estimator", [ci.ClusterGroupLasso, ci.ClusterRepresentativeLasso, ci.MultiLayerGroupLasso])
def test_blocks_and_positions_shape_the_own_tree(estimator):
    X = blocks()[0][:, np.random.default_rng(0).permutation(20)]
    chromosome = np.arange(20) // 10
    groups = estimator(blocks=chromosome, positions=np.arange(20), n_alphas=2).path(X, respond(X)).groups
    assert all(np.ptp(chromosome[group]) == 0 and (np.diff(group) == 1).all() for group in groups)
    assert any((np.diff(group) > 1).any() for group in estimator(n_alphas=2).path(X, respond(X)).groups)
