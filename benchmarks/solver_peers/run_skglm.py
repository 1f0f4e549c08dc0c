"""skglm's group solvers with warm starts, at their default tolerance. Compilation is not timed."""

import time

import numpy as np
from skglm.datafits import LogisticGroup, QuadraticGroup
from skglm.penalties import WeightedGroupL2
from skglm.solvers import GroupBCD, GroupProxNewton


def skglm_path(X, y, family, alphas, weights, bounds, limit):
    """A row of seconds, penalty and linear predictor for each alpha, or None if that takes longer than `limit`."""
    list(_follow(X, y, family, alphas[:3], weights, bounds))
    began, coefs = time.process_time(), []
    for coef in _follow(X, y, family, alphas, weights, bounds):
        coefs.append(coef)
        if (seconds := time.process_time() - began) > limit:
            return None
    slopes, intercepts = np.hsplit(np.array(coefs), [-1])
    penalties = np.sqrt(np.add.reduceat(slopes**2, bounds[:-1], axis=1)) @ weights
    return np.column_stack([np.full(len(alphas), seconds), penalties, slopes @ X.T + intercepts])


def _follow(X, y, family, alphas, weights, bounds):
    layout = bounds.astype(np.int32), np.arange(X.shape[1], dtype=np.int32)
    datafit, solver = (QuadraticGroup, GroupBCD) if family == "gaussian" else (LogisticGroup, GroupProxNewton)
    y = y if family == "gaussian" else 2 * y - 1
    coef, fit = np.zeros(X.shape[1] + 1), np.zeros(len(y))
    for alpha in alphas:
        penalty = WeightedGroupL2(alpha, weights, *layout)
        coef = solver(fit_intercept=True, warm_start=True).solve(X, y, datafit(*layout), penalty, coef, fit)[0]
        yield coef.copy()
