"""Small designs with two active blocks, and both procedures behind one call."""

import numpy as np

import clusterinf as ci

FAMILIES = ("gaussian", "binomial", "poisson", "cox")
LABELS = np.arange(100) // 5
TRUE = [[0, 1, 2, 3, 4], [50, 51, 52, 53, 54]]


def blocks(family="gaussian", n=160, rho=0.85, seed=0):
    rng = np.random.default_rng(seed)
    X = np.sqrt(rho) * rng.standard_normal((n, 20))[:, LABELS] + np.sqrt(1 - rho) * rng.standard_normal((n, 100))
    eta = X[:, :5].mean(axis=1) - X[:, 50:55].mean(axis=1)
    if family == "cox":
        death, leaving = rng.exponential(np.exp(-eta)), rng.exponential(3, n)
        return X, np.column_stack([np.minimum(death, leaving), death <= leaving])
    if family == "poisson":
        return X, rng.poisson(np.exp(1 + eta / 2))
    return X, (2 * eta > rng.logistic(size=n) if family == "binomial" else eta + rng.standard_normal(n))


def stability(X, y, **options):
    return ci.stability_selection(X, y, **{"random_state": 0, "n_jobs": 1, "n_pairs": 20, **options})


def multilayer(X, y, **options):
    return ci.multilayer_selection(X, y, **{"random_state": 0, "n_jobs": 1, "n_lambdas": 12, **options})
