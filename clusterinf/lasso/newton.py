"""A Newton step on the active groups, for when correlation between them makes block descent crawl.

Group g moves by a_g along its own direction v_g, and freely elsewhere at the cost of a ridge 1/η_g, η_g = ‖θ_g‖/w_g.
The free parts are eliminated through K = I + Σ η_g A_g A_g', whatever the groups' widths and overlaps. What is left
is a quadratic in one number for each group, with the bounds a_g ≥ -‖θ_g‖.
"""

import numpy as np
from scipy import sparse
from scipy.linalg import blas, lapack

from clusterinf.arrays import Floats
from clusterinf.lasso.features import shortened
from clusterinf.lasso.products import combine
from clusterinf.lasso.sweeps import Subproblem, change_in_objective

JITTER = 1e-11
HALVINGS = 12


def newton_step(problem: Subproblem, theta: Floats, fit: Floats) -> None:
    """Improve `theta` and `fit` in place, or leave them if no step lowers the objective."""
    step = _direction(problem, theta, fit)
    fit_step = combine(problem.matrix, problem.rows, step)
    for halvings in range(HALVINGS):
        new, new_fit = theta + step / 2**halvings, (fit + fit_step / 2**halvings).astype(np.float32)
        if change_in_objective(problem, theta, fit, new, new_fit) < 0:
            theta[:], fit[:] = new, new_fit
            return


def _direction(problem: Subproblem, theta: Floats, fit: Floats) -> Floats:
    step, sizes = np.zeros(len(theta)), np.diff(problem.bounds)
    norms = np.sqrt(np.add.reduceat(theta**2, problem.bounds[:-1]))
    active = norms > 0
    if not active.any():
        return step
    entries = np.repeat(active, sizes)
    norms, sizes, weights = norms[active], sizes[active], problem.weights[active]
    group, bounds = np.repeat(np.arange(len(sizes)), sizes), np.concatenate([[0], np.cumsum(sizes)])
    rows, row = np.unique(problem.rows[entries], return_inverse=True)
    a = problem.matrix[rows].astype(float)
    direction, eta = theta[entries] / norms[group], (norms / weights * (sizes > 1))[group]
    slack = problem.gradient[entries] - (a @ fit)[row] - weights[group] * direction
    if 2 * len(a) < a.shape[1]:
        a = shortened(a)

    radial = sparse.csr_array((direction, row, bounds), (len(sizes), len(a))) @ a
    drift = np.bincount(row, eta * slack, len(a)) @ a
    whitened, drift_whitened, root = radial.T, drift, None
    if eta.any():
        scaled = a * np.sqrt(np.bincount(row, eta, len(a)))[:, None]
        kernel = blas.dsyrk(1.0, scaled.T, lower=True)
        kernel.flat[:: len(kernel) + 1] += 1
        root, failed = lapack.dpotrf(kernel, lower=True, clean=False, overwrite_a=True)
        if failed:
            return step
        whitened, drift_whitened = blas.dtrsm(1.0, root, whitened, lower=True), blas.dtrsv(root, drift, lower=True)
    linear = np.add.reduceat(direction * slack, bounds[:-1]) - drift_whitened @ whitened
    along = _bounded_minimum(whitened.T @ whitened, linear, -norms)
    step[entries] = along[group] * direction
    if root is not None:
        fit_step = blas.dtrsv(root, drift_whitened + whitened @ along, lower=True, trans=True)
        step[entries] += eta * (slack - (a @ fit_step)[row])
    return step


def _bounded_minimum(hessian: Floats, linear: Floats, lowest: Floats) -> Floats:
    """Descend on x'Hx/2 - linear·x from 0, holding each coordinate that meets its bound. Sweeps release them."""
    hessian.flat[:: len(linear) + 1] *= 1 + JITTER
    x, free, system, pull = np.zeros(len(linear)), np.arange(len(linear)), hessian, linear
    while len(free):
        _, move, failed = lapack.dposv(system, pull, lower=True)
        if failed:
            break
        room = lowest[free] - x[free]
        blocked = np.flatnonzero(move < room)
        if len(blocked) == 0:
            x[free] += move
            break
        shares = room[blocked] / move[blocked]
        x[free] = np.maximum(x[free] + shares.min() * move, lowest[free])
        free = np.delete(free, blocked[shares.argmin()])
        system, pull = hessian[free][:, free], (linear - hessian @ x)[free]
    return x
