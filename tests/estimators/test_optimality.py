"""The solver against a generic convex solver, closed forms and the optimality conditions."""

import cvxpy as cp
import numpy as np
import pytest
from scipy.special import xlogy
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lasso_path

import clusterinf as ci
from clusterinf.families import Cox
from clusterinf.inputs.design import prepare
from clusterinf.lasso.path import fit_path
from clusterinf.lasso.problems import group_problem
from tests.estimators.designs import FAMILIES, blocks, respond, standardised

PATHWAYS = [[0, 1, 2, 3, 4], [3, 4, 5, 6], [0, 6, 7, 8, 11], [8, 9, 10, 11]]


def convex_loss(family, y, eta, weights):
    if family == "gaussian":
        return weights @ cp.square(y - eta) / 2
    if family == "binomial":
        return weights @ (cp.logistic(eta) - cp.multiply(y, eta))
    if family == "poisson":
        return weights @ (cp.exp(eta) - cp.multiply(y, eta) + xlogy(y, y) - y)
    time, events = y[:, 0], weights * y[:, 1]
    loss = -events @ eta
    for moment in np.unique(time[events > 0]):
        at_risk, count = time >= moment, events[time == moment].sum()
        loss += count * (cp.log_sum_exp(eta[at_risk] + np.log(weights[at_risk])) - np.log(count))
    return loss


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("kind", ["standard", "prediction", "representative", "layers", "pathways"])
def test_objective_equals_a_convex_solvers(kind, family):
    X, labels = blocks(40, 12)
    X[:, 2] = X[:, 0] - 2 * X[:, 1]  # a rank-deficient group
    y, rng = respond(X, family), np.random.default_rng(2)
    weights, covariate, offset = rng.uniform(0.5, 2, 40), rng.standard_normal((40, 1)), rng.uniform(-0.3, 0.3, 40)
    estimator = {
        "standard": ci.ClusterGroupLasso(clusters=labels),
        "prediction": ci.ClusterGroupLasso(clusters=labels, penalty="prediction"),
        "representative": ci.ClusterRepresentativeLasso(clusters=labels, representative="mean"),
        "layers": ci.MultiLayerGroupLasso(),
        "pathways": ci.MultiLayerGroupLasso(clusters=PATHWAYS, weights=[1, 2, 3, 1.5]),
    }[kind].set_params(family=family, n_alphas=20, alpha_min_ratio=0.02)
    path = estimator.path(X, y, sample_weight=weights, covariates=covariate, offset=offset)

    Z, shares, alpha = standardised(X, weights), weights / weights.sum(), cp.Parameter(nonneg=True)
    parts = [Z[:, group] for group in path.groups]
    if kind == "representative":
        parts = [standardised(part.mean(axis=1, keepdims=True), weights) for part in parts]
    thetas = [cp.Variable(part.shape[1]) for part in parts]
    fits = [part @ theta for part, theta in zip(parts, thetas, strict=True)]
    penalised = [cp.multiply(np.sqrt(shares), fit) for fit in fits] if kind == "prediction" else thetas
    eta = sum(fits) + covariate @ cp.Variable(1) + offset + (0 if family == "cox" else cp.Variable())
    penalty = sum(weight * cp.norm(vector) for weight, vector in zip(path.weights, penalised, strict=True))
    problem = cp.Problem(cp.Minimize(convex_loss(family, y, eta, shares) + alpha * penalty))
    for k in (4, 19):
        alpha.value = path.alphas[k]
        best = problem.solve("CLARABEL", tol_gap_abs=1e-10, tol_gap_rel=1e-10, tol_feas=1e-10)
        assert path.objectives[k] == pytest.approx(best, abs=1e-7)
        ours = path.intercepts[k] + X @ path.coefs[k] + covariate @ path.covariate_coefs[k] + offset
        difference = ours - eta.value
        assert np.abs(difference - (family == "cox") * difference.mean()).max() < 2e-3


@pytest.mark.parametrize("shape", [(50, 8), (30, 90)])
@pytest.mark.parametrize("estimator", [ci.ClusterGroupLasso, ci.ClusterRepresentativeLasso])
def test_singletons_give_the_lasso(estimator, shape):
    X = blocks(*shape)[0]
    y = respond(X)
    path = estimator(clusters=np.arange(shape[1]), n_alphas=15, tol=1e-9).path(X, y)
    expected = lasso_path(standardised(X), y - y.mean(), alphas=path.alphas, tol=1e-13, max_iter=10**6)[1]
    np.testing.assert_allclose(path.coefs * X.std(axis=0), expected.T, atol=1e-6)
    assert len(path.active[0]) == 0 and len(path.active[1]) > 0


def equicorrelated(n, size, rho, rng):
    basis = np.linalg.qr(standardised(rng.standard_normal((n, size))))[0] * np.sqrt(n)
    return basis @ np.linalg.cholesky(rho + (1 - rho) * np.eye(size)).T


def test_closed_form_of_the_prediction_penalty():
    rng, g, rho = np.random.default_rng(0), 5, 0.9
    X = equicorrelated(40, g, rho, rng)
    y = X @ rng.standard_normal(g) + rng.standard_normal(40)
    path = ci.ClusterGroupLasso(clusters=[range(g)], penalty="prediction").path(X, y, [0.05])
    beta = path.coefs[0]
    penalty = np.sqrt(g * ((rho * g + 1 - rho) * g * beta.mean() ** 2 + (1 - rho) * ((beta - beta.mean()) ** 2).sum()))
    loss = ((y - path.intercepts[0] - X @ beta) ** 2).mean() / 2
    assert penalty > 0 and path.objectives[0] == pytest.approx(loss + 0.05 * penalty, rel=1e-10)


def test_closed_form_of_the_standard_penalty():
    rng, g, rho = np.random.default_rng(0), 5, 0.9
    X = equicorrelated(40, g, rho, rng)
    y = X @ rng.standard_normal(g) + rng.standard_normal(40)
    beta = ci.ClusterGroupLasso(0.05, [range(g)]).fit(X, y).coef_
    least_squares, mu, top = np.linalg.lstsq(X, y)[0], 0.05 * np.sqrt(g) / np.linalg.norm(beta), 1 + (g - 1) * rho
    mean = least_squares.mean()
    np.testing.assert_allclose(beta, (1 - rho) / (1 - rho + mu) * (least_squares - mean) + top / (top + mu) * mean)


@pytest.mark.parametrize("seed", range(16))
def test_optimality_conditions_hold_on_random_problems(seed):
    """Wide and tall, groups wider than n, nested groups, and enough columns for screening to matter."""
    rng, family = np.random.default_rng(seed), FAMILIES[seed % 4]
    n, p = [(25, 6000), (150, 1200), (400, 60), (40, 300)][seed // 4]
    X = blocks(n, p, int(rng.integers(2, 40)), rng.choice([0.5, 0.9, 0.999]), seed)[0]
    design = prepare(X, respond(X, family, seed), family)
    starts = rng.integers(p, size=p // 3)
    groups = [np.arange(start, min(start + rng.geometric(0.06), p)) for start in starts]
    path = fit_path(design, group_problem(design, groups), n_alphas=12, tol=1e-6)
    Z = standardised(X)
    for k, alpha in enumerate(path.alphas):
        gradient = design.family.derivatives(X @ path.coefs[k] + path.intercepts[k])[0] @ Z / n
        scores = np.array([np.linalg.norm(gradient[group]) for group in groups]) / path.weights
        assert scores.max() <= alpha * (1 + 2e-6)
        # Equality here makes the split of the coefficients among the groups optimal.
        penalty = path.group_norms[[k]].toarray()[0] @ path.weights
        assert gradient @ (path.coefs[k] * X.std(axis=0)) == pytest.approx(alpha * penalty, rel=1e-5)


def test_a_group_that_screening_misses_is_still_found():
    """The second column has no marginal correlation with y, and enters as soon as the first has."""
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((400, 700)), standardised(rng.standard_normal(400))
    X[:, 1] -= y * (y @ X[:, 1]) / 400
    X[:, 0] = X[:, 1] + 0.5 * y
    path = ci.ClusterGroupLasso(clusters=np.arange(700), n_alphas=4, alpha_min_ratio=0.2).path(X, y)
    assert 1 in path.active[-1]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_the_largest_alpha_selects_nothing(family, dtype):
    for seed in range(8):
        X, labels = blocks(80, 2000, seed=seed)
        y, covariates = respond(X, family, seed), X[:, :2] + np.random.default_rng(seed).standard_normal((80, 2))
        estimator, X = ci.ClusterGroupLasso(clusters=labels, family=family, n_alphas=1), X.astype(dtype)
        alpha = estimator.path(X, y, covariates=covariates).alphas[0]
        assert not estimator.set_params(alpha=alpha).fit(X, y, covariates=covariates).support_.any()
        assert estimator.set_params(alpha=0.999 * alpha).fit(X, y, covariates=covariates).support_.any()


def test_running_out_of_steps_warns():
    X, labels = blocks()
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        path = ci.ClusterGroupLasso(clusters=labels, max_iter=1, tol=1e-12).path(X, respond(X, "binomial"))
    assert path.residuals.max() > 1e-12


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("q", [1, 3, 7])
def test_the_path_stops_at_q_groups(q, family):
    X, labels = blocks(80, 120)
    path = ci.ClusterGroupLasso(clusters=labels, family=family, n_alphas=6).path(X, respond(X, family), max_active=q)
    assert max(map(len, path.active)) == len(path.active[-1]) == q
    assert (np.diff(path.alphas) < 0).all()


def test_the_limit_holds_when_the_first_alpha_is_already_past_it():
    X, labels = blocks(80, 120)
    path = ci.ClusterGroupLasso(clusters=labels).path(X, respond(X), [1e-3], max_active=2)
    assert [len(active) for active in path.active] == [2]


def test_the_root_of_the_cox_hessian():
    rng = np.random.default_rng(0)
    family = Cox(respond(blocks(30)[0], "cox"), rng.uniform(0.5, 2, 30), rng.standard_normal(30))
    eta = rng.standard_normal(30)
    root = family.hessian_root(eta)(np.eye(30))
    np.testing.assert_allclose(root @ root.T, family.hessian_times(eta, np.eye(30)), atol=1e-12)
