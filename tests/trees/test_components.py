"""Principal components of a cluster."""

import numpy as np
import pytest
from scipy.stats import zscore

from clusterinf.inputs.design import prepare_predictors
from clusterinf.trees import components
from clusterinf.trees.components import principal_components
from tests.trees.designs import block_design


@pytest.mark.parametrize("limits", [{}, {"PART_CELLS": 150}, {"PART_CELLS": 150, "LARGEST_GRAM": 5}])
@pytest.mark.parametrize("n", [12, 60])
def test_every_route_equals_the_svd(n, limits, monkeypatch):
    for name, value in limits.items():
        monkeypatch.setattr(components, name, value)
    X, members = block_design(n, 4, 8), np.arange(2, 30)
    left, strengths, right = np.linalg.svd(zscore(X[:, members]), full_matrices=False)
    signs = np.sign(right[:3, 5])
    found = principal_components(prepare_predictors(X), members, 3, lead=7)
    np.testing.assert_allclose(found.loadings, right[:3].T * signs, atol=1e-8)
    np.testing.assert_allclose(found.scores, left[:, :3] * strengths[:3] * signs, atol=1e-8)
    np.testing.assert_allclose(found.variances, strengths[:3] ** 2 / n)


def test_constants_and_copies_add_no_component():
    x = block_design(10, 1, 1)[:, 0]
    predictors = prepare_predictors(np.column_stack([np.ones(10), -x, x]))
    found = principal_components(predictors, np.arange(3), 3)
    np.testing.assert_allclose(found.scores, -np.sqrt(2) * zscore(x)[:, None])
    assert principal_components(predictors, np.array([0])).scores.shape == (10, 0)
