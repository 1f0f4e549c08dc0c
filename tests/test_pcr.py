import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from benchmarks.toolkit import error_rate
from clusterinf import InputError, pcr_test
from tests.test_regression import FAMILIES, draw_response

LABELS = np.repeat(list("abcd"), 3)


def blocks(family="gaussian", n=120, seed=0):
    """Four blocks of three variables; only the first block matters."""
    rng = np.random.default_rng(seed)
    factors = rng.standard_normal((n, 4))
    X = factors.repeat(3, axis=1) + 0.4 * rng.standard_normal((n, 12))
    return pd.DataFrame(X).add_prefix("x"), draw_response(rng, family, factors[:, 0])


@pytest.mark.parametrize("family", FAMILIES)
def test_finds_the_block_and_covers_its_effect(family):
    result = pcr_test(*blocks(family, n=300), LABELS, family, alpha=0.01)
    assert result.clusters == [["x0", "x1", "x2"]]
    first = result.estimates.iloc[0]
    assert 0.5 < first.lower < 0.97 < first.upper < 1.6
    assert first.variance_share == pytest.approx(0.91, abs=0.03)
    assert result.at(1e-300).clusters == [] and "1 of 4" in result.summary()


@pytest.mark.parametrize("family", FAMILIES)
def test_order_sign_and_units_change_no_p_value(family):
    X, y = blocks(family)
    order = np.random.default_rng(1).permutation(12)
    changed = (X * np.tile([-1e8, 1e-8], 6)).iloc[:, order]
    plain, moved = (
        pcr_test(*data, family, n_components=2).table for data in [(X, y, LABELS), (changed, y, LABELS[order])]
    )
    np.testing.assert_allclose(moved.p_value[plain.index], plain.p_value, rtol=1e-5)


@pytest.mark.parametrize("robust", [False, True])
def test_all_components_give_the_f_test_of_the_variables(robust):
    X, y = blocks()
    direct = sm.OLS(y, sm.add_constant(X)).fit(cov_type="HC3" if robust else "nonrobust").f_test("x3 = x4 = x5 = 0")
    row = pcr_test(X, y, LABELS, n_components=5, test="F", robust=robust).table.loc["b"]
    assert (row.df, row.statistic, row.p_value) == pytest.approx((3, direct.fvalue, direct.pvalue))


def test_the_f_test_by_subject_is_the_jackknife():
    X, y = blocks()
    subject = np.random.default_rng(2).integers(15, size=120)
    result = pcr_test(X, y, LABELS, test="F", groups=subject)
    exog, estimate = result.fits[0].model.exog, result.fits[0].params.iloc[2]
    moves = [np.linalg.lstsq(exog[subject != g], y[subject != g])[0][2] - estimate for g in range(15)]
    assert result.table.statistic["b"] == pytest.approx(estimate**2 / np.sum(np.square(moves)))


def test_marginal_tests_allow_overlap_and_equal_single_tests():
    X, y = blocks()
    clusters = [["x0", "x3"], ["x3", "x4"]]
    marginal = pcr_test(X, y, clusters, joint=False)
    assert marginal.table.p_value[1] == pytest.approx(pcr_test(X, y, clusters[1:]).table.p_value[0])
    with pytest.raises(InputError, match="overlap"):
        pcr_test(X, y, clusters)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_a_covariate_or_offset_removes_confounding(family):
    X, _ = blocks(n=400)
    confounder = X.x0 + X.x1 + np.random.default_rng(3).standard_normal(400)
    y = draw_response(np.random.default_rng(4), family, confounder.to_numpy() / 3)
    assert pcr_test(X, y, LABELS, family).clusters
    assert not pcr_test(X, y, LABELS, family, covariates=confounder).clusters
    assert not pcr_test(X, y, LABELS, family, offset=confounder / 3).clusters


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("robust", [False, True])
def test_a_separating_cluster_is_found(robust):
    X, _ = blocks()
    result = pcr_test(X, X.x0 > 0, [["x0"], ["x3", "x4"], ["x6"]], robust=robust)
    assert result.clusters == [["x0"]]
    assert np.isfinite(result.estimates.select_dtypes(float)).all(axis=None)
    assert "separate" in result.summary()


@pytest.mark.parametrize("family", FAMILIES)
def test_constant_and_duplicate_clusters_get_no_verdict(family):
    X, y = blocks(family)
    X = X.assign(constant=1.0, twin=-X.x3)
    result = pcr_test(X, y, [["x0"], ["constant"], ["x3"], ["twin"]], family)
    assert result.table.df.tolist() == [1, 0, 0, 0] and (result.table.p_value[1:] == 1).all()
    assert result.estimates.estimate.notna().tolist() == [True, False, False]
    assert pcr_test(X, y, [["constant"]], family).table.p_value.tolist() == [1]


@pytest.mark.parametrize("test", ["F", "score"])
def test_an_exact_fit_credits_only_its_cause(test):
    X, _ = blocks()
    assert pcr_test(X, 3 * X.x0, [[name] for name in X], test=test).clusters == [["x0"]]


@pytest.mark.parametrize("scenario", ["binomial", "poisson", "cox", "gaussian replicates"])
def test_level(scenario):
    assert error_rate(scenario, n=60, k=3, runs=300) <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / 300)


def test_refusals():
    X, y = blocks("binomial")
    with pytest.raises(InputError, match="Gaussian"):
        pcr_test(X, y, LABELS, test="F")
    with pytest.raises(InputError, match="joint=False"):
        pcr_test(X[:13], y[:13], LABELS, n_components=3)
    with pytest.raises(InputError, match="one subject"):
        pcr_test(X, y, LABELS, groups=np.zeros(120))
