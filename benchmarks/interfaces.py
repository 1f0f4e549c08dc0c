"""Every public function through Python, the command line and R, on a small and a large study.

python -m benchmarks.interfaces [small | large]   (in the environment of `make r-env`)
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

import clusterinf as ci
from benchmarks import scenarios
from benchmarks.clustering import cpu_seconds
from benchmarks.peers import ONE_THREAD

# Rows, columns, and the number of timed calls, of which the fastest counts.
SIZES = {"small": (90, 720, 5), "large": (600, 9000, 1)}
SEEDED = "random_state=1, n_jobs=1"
# Each task in Python and in R, and its command.
TASKS = {
    "cluster_significance": (f"ci.@(X, y, {SEEDED})", f"@(X, y, {SEEDED})", "test"),
    "stability_selection": (f"ci.@(X, y, {SEEDED})", f"@(X, y, {SEEDED})", "stability"),
    "multilayer_selection": (f"ci.@(X, y, {SEEDED})", f"@(X, y, {SEEDED})", None),
    "cluster_variables": ("ci.@(X)", "@(X)", None),
    "ClusterRepresentativeLasso": (f"ci.@({SEEDED}).fit(X, y)", f"cluster_representative_lasso(X, y, {SEEDED})", None),
    "ClusterGroupLasso": (f"ci.@({SEEDED}).fit(X, y)", f"cluster_group_lasso(X, y, {SEEDED})", None),
    "MultiLayerGroupLasso": (f"ci.@({SEEDED}).fit(X, y)", f"multilayer_group_lasso(X, y, {SEEDED})", None),
    "StabilitySelector": (f"ci.@({SEEDED}).fit(X, y)", None, None),
    "pcr_test": ("ci.@(X, y, sets)", "@(X, y, sets)", None),
    "hierarchical_test": ("ci.@(X, y, sets)", "@(X, y, sets)", None),
    "stability_bound": (
        "ci.@(X.shape[1], cutoff=0.7, pfer=1, bound='r-concave')",
        "@(ncol(X), cutoff=0.7, pfer=1, bound='r-concave')",
        None,
    ),
    "aggregate_pvalues": ("ci.@(pvalues)", None, None),
    "read_table": ("ci.@(file)", None, None),
    "render_report": ("ci.@(result)", None, None),
    "plot_tree": ("drawn(ci.@, result.tree)", None, None),
    "plot_path": ("drawn(ci.@, fit)", None, None),
    "plot_cv": ("drawn(ci.@, fit)", None, None),
}
R_SETUP = """
library(clusterinf)
X <- matrix(readBin("X", "double", {n} * {p}), {n}, dimnames = list(NULL, paste0("x", 0:({p} - 1))))
y <- readBin("y", "double", {n}); sets <- split(colnames(X)[1:120], rep(1:10, each = 12))
best <- function(call) min(replicate({repeats}, sum(system.time(call())[1:2])))
"""


def drawn(plot, subject):
    figure = Figure(layout="constrained")
    plot(subject, ax=figure.add_subplot())
    figure.draw_without_rendering()


def in_python(X, y, file, repeats):
    names = {
        "ci": ci,
        "X": X,
        "y": y,
        "file": file,
        "drawn": drawn,
        "sets": np.reshape(X.columns[:120], (10, 12)).tolist(),
    }
    names["pvalues"] = np.random.default_rng(0).random((100, X.shape[1]))
    names["result"], names["fit"] = ci.cluster_significance(X, y), ci.ClusterGroupLasso().fit(X, y)
    for task, (code, _, _) in TASKS.items():
        eval(code.replace("@", task), names | {"X": X.iloc[:60, :200], "y": y[:60]})  # imports and compiled kernels
        yield task, cpu_seconds(eval, code.replace("@", task), names, repeats=repeats)


def in_r(X, y, folder, repeats):
    X.to_numpy().T.tofile(folder / "X")
    y.tofile(folder / "y")
    calls = {task: code.replace("@", task) for task, (_, code, _) in TASKS.items() if code}
    lines = [
        f"invisible(with(list(X = X[1:60, 1:200], y = y[1:60]), {code})); cat(best(function() {code}), '')"
        for code in calls.values()
    ]
    (folder / "run.R").write_text("\n".join([R_SETUP.format(n=len(X), p=X.shape[1], repeats=repeats), *lines]))
    env = os.environ | ONE_THREAD | {"RETICULATE_PYTHON": sys.executable}
    return zip(
        calls, map(float, subprocess.check_output(["Rscript", "run.R"], cwd=folder, env=env).split()), strict=True
    )


def on_the_command_line(file):
    """Wall-clock seconds, with start-up and reading."""
    for task, (_, _, command) in TASKS.items():
        if command:
            start, options = time.perf_counter(), ["--response", "y", "--seed", "1", "--jobs", "1"]
            words = [sys.executable, "-m", "clusterinf", command, file, *options]
            subprocess.run(words, check=True, capture_output=True, env=os.environ | ONE_THREAD)
            yield task, time.perf_counter() - start


def main(*sizes):
    table = {}
    for size in sizes or SIZES:
        (n, p, repeats), rng = SIZES[size], np.random.default_rng(7)
        X, y, _, _ = scenarios.scattered(rng, scenarios.blocks(rng, n, p, 0.75, 12).round(4), 6, 4)
        X = pd.DataFrame(X).add_prefix("x")
        with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
            X.assign(y=y).to_csv(file := Path(folder, "study.csv"), index=False)
            table[size, "Python"] = dict(in_python(X, y, file, repeats))
            table[size, "R"] = dict(in_r(X, y, Path(folder), repeats))
            table[size, "command line"] = dict(on_the_command_line(file))
    print(pd.DataFrame(table).to_string(na_rep="", float_format="{:.3g}".format))


if __name__ == "__main__":
    main(*sys.argv[1:])
