"""Trees that have seen the response."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from scipy.stats import zscore

from clusterinf import InputError, cluster_variables
from clusterinf.inputs.design import prepare
from clusterinf.trees.supervision import unseen_rows
from tests.trees.designs import block_design, node_heights


@pytest.fixture
def study():
    X = pd.DataFrame(block_design(60, 3, 4)).add_prefix("x")
    return X, X["x0"] + np.random.default_rng(1).standard_normal(60)


def test_the_distance_adds_the_fit_lost_by_averaging(study):
    X, y = (zscore(part.to_numpy()) for part in study)

    def distance(j, k):
        r = X[:, j] @ X[:, k] / 60
        both, mean = X[:, [j, k]], X[:, [j]] + np.sign(r) * X[:, [k]]
        return 1 - abs(r) + 3 * (np.linalg.lstsq(mean, y)[1][0] - np.linalg.lstsq(both, y)[1][0]) / 60

    matrix = [[distance(j, k) if j != k else 0 for k in range(12)] for j in range(12)]
    tree = cluster_variables(X, "supervised", y=y, rows=range(60), supervision=3)
    np.testing.assert_allclose(tree.linkage, hierarchy.linkage(squareform(matrix, checks=False), "average"))


def test_the_response_parts_columns_with_opposite_effects():
    X = block_design(400, 1, 6, 0.7)
    X *= np.sign(X[:, 0] @ X)
    tree = cluster_variables(X, "supervised", y=X @ [1, -1, 1, -1, 1, -1], random_state=0)
    assert tree.cut(n_clusters=2).tolist() == [0, 1] * 3


def test_unseen_responses_and_signs_change_nothing(study):
    X, y = study
    tree = cluster_variables(X, y=y, random_state=0)
    assert len(tree.rows_seen) == 30
    other = y.where(y.index.isin(tree.rows_seen), 100 * y**2)
    assert node_heights(cluster_variables(X, y=other, random_state=0)) == node_heights(tree)
    flipped = cluster_variables(X * np.resize([1, -1], 12), y=-y, rows=tree.rows_seen)
    assert node_heights(flipped) == pytest.approx(node_heights(tree))


def test_the_random_half_balances_classes_and_keeps_groups_whole(study):
    X, subjects = study[0], np.arange(60) // 3
    cases = subjects < 4
    seen = cluster_variables(X, y=cases, groups=subjects, random_state=0).rows_seen
    assert cases[seen].sum() == 6
    assert set(np.bincount(subjects[seen])) == {0, 3}


def test_rows_as_a_mask_names_or_positions(study):
    X, y = (part.rename(index="s{}".format) for part in study)
    mask = pd.Series(np.arange(60) < 20, X.index)
    for rows in (mask[::-1], mask.to_numpy(), X.index[:20], range(20)):
        assert cluster_variables(X, y=y, rows=rows).rows_seen.tolist() == list(range(20))
    for rows, message in [(["s1", "t"], "'t', which X lacks"), ([0, 1], "too few"), (0.5, "must be a mask")]:
        with pytest.raises(InputError, match=message):
            cluster_variables(X, y=y, rows=rows)


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X,
        lambda X: X.reset_index(drop=True),
        lambda X: X.iloc[:, ::-1].astype(np.float32),
        lambda X: X.to_numpy(),
    ],
)
@pytest.mark.parametrize("n_kept", [60, 45])
def test_seen_rows_are_found_after_reordering(study, change, n_kept):
    X, y = study
    tree = cluster_variables(X, y=y, random_state=0)
    order = np.random.default_rng(2).permutation(60)[:n_kept]
    response = np.where(order % 7 == 0, np.nan, y[order])
    design = prepare(change(X.iloc[order]), response)
    free = order[design.rows[unseen_rows(tree, design)]]
    assert set(free) == set(order[order % 7 > 0]) - set(tree.rows_seen)


def test_changed_values_are_followed_by_name_or_refused(study):
    X, y = study
    with pytest.raises(InputError, match="cannot be recognised"):
        unseen_rows(cluster_variables(X, y=y), prepare(np.exp(X), y))
    X, y = (part.rename(index="s{}".format) for part in study)
    tree = cluster_variables(X, y=y, rows=range(20))
    assert unseen_rows(tree, prepare(np.exp(X)[::-1], y)).tolist() == list(range(40))


def test_a_seen_row_takes_its_group_with_it(study):
    X, y = study
    tree = cluster_variables(X, y=y, rows=range(0, 30, 3))
    assert unseen_rows(tree, prepare(X, y, groups=np.arange(60) // 3)).tolist() == list(range(30, 60))
    with pytest.raises(InputError, match="too few for inference"):
        unseen_rows(tree, prepare(X, y, groups=np.arange(60) % 10))
    assert len(unseen_rows(cluster_variables(X), prepare(X, y))) == 60
