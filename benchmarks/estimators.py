"""The solver against adelie, skglm and MLGL: python -m benchmarks.estimators --help"""

import argparse
import resource
import signal
import subprocess
import tempfile
import time
import tracemalloc
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import clusterinf as ci
from benchmarks.solver_peers.run_skglm import skglm_path
from clusterinf.families import FAMILIES
from clusterinf.lasso.layers import MAX_CLUSTER_SIZE

PEERS = Path(__file__).parent / "solver_peers"
BLOCK = 10
EQUAL = 1e-7  # objectives this close count as equal
MLGL_PATIENCE = 60  # times our own seconds, besides 5 s for R to start and read


def simulate(n, p, rho, family):
    """Equicorrelated blocks; one column in each of ten blocks has an effect."""
    rng, labels = np.random.default_rng(0), np.arange(p) // BLOCK
    X = np.sqrt(rho) * rng.standard_normal((n, labels[-1] + 1))[:, labels]
    X += np.sqrt(1 - rho) * rng.standard_normal((n, p))
    signal = X[:, BLOCK * rng.choice(labels[-1], 10, replace=False)] @ rng.choice([-1.0, 1.0], 10)
    y = signal + signal.std() / 2 * rng.standard_normal(n)
    return X, y if family == "gaussian" else (y > 0).astype(float), labels


class Race:
    """One problem, our path for it, and each peer's time and objectives on the same alphas."""

    def __init__(self, estimator, X, y, folder):
        self.X, self.y, self.family, self.folder = X, y, estimator.family, folder
        self.path = estimator.path(X, y)
        seconds = []
        while len(seconds) < 2 or (len(seconds) < 5 and sum(seconds) < 2):
            began = time.process_time()
            estimator.path(X, y)
            seconds.append(time.process_time() - began)
        self.seconds = min(seconds)
        tracemalloc.start()
        estimator.path(X, y)
        self.memory = tracemalloc.get_traced_memory()[1] / X.nbytes
        tracemalloc.stop()
        self.bounds = np.cumsum([0, *map(len, self.path.groups)])

    def adelie(self, python):
        """At its default tolerance, and at the loosest of a series that reaches our objective."""
        penalty = {"columns": np.concatenate(self.path.groups), "bounds": self.bounds, "weights": self.path.weights}
        np.savez(
            self.folder / "problem.npz", X=self.X, y=self.y, family=self.family, alphas=self.path.alphas, **penalty
        )
        command = [python, PEERS / "run_adelie.py", self.folder]
        default = tight = self._run(command, 120)
        for tol in ("1e-8", "1e-9", "1e-10", "1e-11", "1e-12", "1e-13", "1e-14"):
            if tight is None or self._excess(tight).max() <= EQUAL:
                break
            tight = self._run([*command, tol], 120)
        return [self._cell(default, 120), self._cell(tight, 120)]

    def skglm(self):
        limit = 10 * self.seconds
        fits = skglm_path(self.X, self.y, self.family, self.path.alphas, self.path.weights, self.bounds, limit)
        return self._cell(fits, limit)

    def mlgl(self, tree, cap):
        given = {"X": self.X, "y": self.y, "linkage": tree.linkage, "alphas": self.path.alphas}
        for name, array in given.items():
            array.T.tofile(self.folder / name)
        limit = max(MLGL_PATIENCE * self.seconds, 10)
        return self._cell(
            self._run(["Rscript", PEERS / "run_mlgl.R", self.folder, self.family, str(cap)], limit + 5), limit
        )

    def _run(self, command, limit):
        (self.folder / "fits.txt").unlink(missing_ok=True)
        cap = partial(resource.setrlimit, resource.RLIMIT_CPU, (int(limit) + 1,) * 2)
        done = subprocess.run(command, preexec_fn=cap)
        if done.returncode in (-signal.SIGKILL, -signal.SIGXCPU):
            return None
        done.check_returncode()
        return np.loadtxt(self.folder / "fits.txt")

    def _excess(self, fits):
        n, k = len(self.y), len(fits)
        family = FAMILIES[self.family](self.y, np.ones(n), np.zeros(n))
        losses = np.array([family.loss(eta) / n for eta in fits[:, 2:]])
        return losses + self.path.alphas[:k] * fits[:, 1] - self.path.objectives[:k]

    def _cell(self, fits, limit):
        """The peer's time over ours, and by how much its objective is above ours at worst."""
        if fits is None:
            return f"> {limit / self.seconds:.0f}"
        excess = self._excess(fits)
        notes = f", ours worse by {-excess.min():.0e}" * bool(excess.min() < -EQUAL)
        notes += f", stopped after {len(fits)} alphas" * (len(fits) < len(self.path.alphas))
        return f"{fits[0, 0] / self.seconds:.1f} ({excess.max():.0e}{notes})"


def problems(arguments):
    for shape, rho, family in product(arguments.shapes, arguments.correlations, ("gaussian", "binomial")):
        yield f"{shape}, {rho}", family, *simulate(*map(int, shape.split("x")), rho, family)
    for file in arguments.data:
        table = pd.read_csv(file).to_numpy()
        X, y = table[:, 1:], table[:, 0]
        family = "binomial" if len(np.unique(y)) == 2 else "gaussian"
        yield file.name.split(".")[0], family, X, y, ci.cluster_variables(X).cut(0.4)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("penalty", choices=["group", "layers"])
    parser.add_argument("--adelie", required=True, help="a Python interpreter that has adelie")
    parser.add_argument("--shapes", nargs="*", default=["71x4088", "200x2000", "1000x20000", "5000x500"])
    parser.add_argument("--correlations", nargs="*", type=float, default=[0.5, 0.99])
    parser.add_argument("--data", nargs="*", type=Path, default=[], help="CSV files with the response first")
    parser.add_argument("--cap", type=int, default=MAX_CLUSTER_SIZE, help="max_cluster_size")
    arguments = parser.parse_args()
    other = "skglm" if arguments.penalty == "group" else "MLGL"
    print(f"| Data | Family | Seconds | Memory / X | adelie | adelie, equal objective | {other} |")
    for name, family, X, y, labels in problems(arguments):
        order = np.argsort(labels, kind="stable")
        X, labels = np.asfortranarray(((X - X.mean(axis=0)) / X.std(axis=0))[:, order]), labels[order]
        options = {"family": family, "alpha_min_ratio": 0.01}
        with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
            if arguments.penalty == "group":
                race = Race(ci.ClusterGroupLasso(clusters=labels, **options), X, y, Path(folder))
                cells = [*race.adelie(arguments.adelie), race.skglm()]
            else:
                tree = ci.cluster_variables(X)
                race = Race(ci.MultiLayerGroupLasso("cv", tree, arguments.cap, **options), X, y, Path(folder))
                cells = [*race.adelie(arguments.adelie), race.mlgl(tree, arguments.cap)]
        print(f"| {name} | {family} | {race.seconds:.3f} | {race.memory:.1f} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
