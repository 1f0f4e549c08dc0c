"""validate_against_hclust passes right trees, excuses ties and catches faults."""

from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

import clusterinf as ci
from r_bridge import validate_against_hclust
from r_bridge.session import run_r
from tests.trees.designs import LINKAGES, block_design

pytestmark = pytest.mark.skipif(not find_spec("rpy2"), reason="rpy2 is not installed; `make test` has it")

X = block_design(40, 10, 6, 0.7)


@pytest.fixture(scope="module")
def spectra():
    return run_r("function() unclass(pls::gasoline$NIR)")


@pytest.mark.parametrize("distance", ["correlation", "squared_correlation", "euclidean"])
@pytest.mark.parametrize("method", LINKAGES)
def test_every_linkage_agrees_on_random_and_real_data(method, distance, spectra):
    for data in (X, spectra):
        report = validate_against_hclust(data, method=method, distance=distance)
        assert (report.verdict, report.shared_clusters, report.same_cuts) == ("same", report.n_merges, report.n_cuts)
        assert max(report.height_difference, report.cophenetic_difference) < 1e-10


@pytest.mark.parametrize("method", LINKAGES)
def test_wrong_trees_are_caught(method):
    tree = ci.cluster_variables(X, method)
    taller = tree.linkage.copy()
    taller[30, 2] += 1e-8
    assert "merge 31 has height" in validate_against_hclust(X, replace(tree, linkage=taller)).explanation
    swapped = validate_against_hclust(X[:, [7, *range(1, 7), 0, *range(8, 60)]], tree)
    assert not swapped.ok
    assert swapped.shared_clusters < swapped.n_merges
    assert swapped.same_cuts < swapped.n_cuts
    assert swapped.cophenetic_difference > 0.01


def test_true_heights_do_not_excuse_a_merge_that_is_not_the_closest():
    d = 1 - np.abs(np.corrcoef(X[:, [0, 1, 30]].T))
    wrong = [[0, 2, d[0, 2], 2], [1, 3, (d[0, 1] + d[1, 2]) / 2, 3]]
    assert "while two clusters are only" in validate_against_hclust(X[:, [0, 1, 30]], wrong).explanation


@pytest.mark.parametrize("method", LINKAGES)
def test_ties_are_not_faults(method):
    genotypes = np.random.default_rng(0).permuted(np.tile([0, 1], (40, 6)), axis=1).T
    reversed_tree = ci.cluster_variables(genotypes[:, ::-1], method)
    linkage = reversed_tree.linkage.copy()
    linkage[:, :2] = np.where(linkage[:, :2] < 40, 39 - linkage[:, :2], linkage[:, :2])
    assert validate_against_hclust(genotypes, linkage, method).verdict == "ties"


@pytest.mark.parametrize(("method", "in_scipy"), [("ward.D", "ward"), ("centroid", "centroid"), ("median", "median")])
def test_scipy_needs_the_root_going_in_and_the_square_coming_out(method, in_scipy):
    distances = squareform(1 - np.abs(np.corrcoef(X.T)), checks=False)
    assert not validate_against_hclust(X, hierarchy.linkage(distances, in_scipy), method).ok
    linkage = hierarchy.linkage(np.sqrt(distances), in_scipy)
    linkage[:, 2] **= 2
    assert validate_against_hclust(X, linkage, method).verdict == "same"


@pytest.mark.parametrize("in_scipy", ["weighted", "ward"])
def test_scipys_names_for_mcquitty_and_ward_d2(in_scipy):
    linkage = hierarchy.linkage(squareform(1 - np.abs(np.corrcoef(X.T)), checks=False), in_scipy)
    assert validate_against_hclust(X, linkage, in_scipy).verdict == "same"


def test_trees_that_hclust_cannot_build_are_refused():
    with pytest.raises(ci.InputError, match="blocks, positions"):
        validate_against_hclust(X, ci.cluster_variables(X, positions=np.arange(60)))
    with pytest.raises(ci.InputError, match="constant"):
        validate_against_hclust(np.column_stack([X, np.ones(40)]))
    with pytest.raises(ci.InputError, match="method must be one of"):
        validate_against_hclust(X, ci.cluster_variables(X, "kernel"))
