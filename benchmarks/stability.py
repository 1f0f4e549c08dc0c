"""Stability selection and the multi-layer procedure.

python -m benchmarks.stability errors [RUNS [SCENARIO ...]]   false and true clusters in simulations
python -m benchmarks.stability speed RIBOFLAVIN.csv           against stabs and MLGL; the response is the first column
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import clusterinf as ci
from benchmarks import scenarios

SMALL = 20  # a true cluster counts as a find up to this many variables
PEERS = {
    "stabs": "stabs::stabsel(X, y, fitfun = stabs::glmnet.lasso, cutoff = 0.75, PFER = 1, papply = lapply)",
    "MLGL": "MLGL::fullProcess(X, y)",
}


def false_and_found(result, active):
    sizes = [len(cluster) for cluster in result.clusters if active.intersection(cluster)]
    return len(result.clusters) - len(sizes), sum(size <= SMALL for size in sizes)


def one_run(name, seed):
    X, y, active, options = scenarios.draw(name, seed)
    options = {**options, "random_state": seed, "n_jobs": 1, "progress": False}
    stable = false_and_found(ci.stability_selection(X, y, **options), active)
    false, found = false_and_found(ci.multilayer_selection(X, y, **options), active)
    return *stable, false > 0, found * (false == 0)


def errors(runs=100, *names):
    print("| Scenario | Stability: false | finds | Multi-layer: FWER | finds |\n| --- | --- | --- | --- | --- |")
    for name in names or scenarios.SCENARIOS:
        means = np.mean([one_run(name, seed) for seed in range(int(runs))], axis=0)
        print(f"| {name} |", " | ".join(f"{mean:.2f}" for mean in means), "|", flush=True)


def seconds(run):
    """Processor time, after a first call has loaded the compiled kernels."""
    run()
    start = time.process_time()
    run()
    return time.process_time() - start


def peer_seconds(peer, X, y):
    with tempfile.TemporaryDirectory() as folder:
        np.column_stack([y, X]).T.tofile(Path(folder, "data"))
        code = f"""
        data <- matrix(readBin("data", "double", {X.size + len(y)}), {len(y)}); y <- data[, 1]; X <- data[, -1]
        colnames(X) <- paste0("x", seq_len(ncol(X))); set.seed(1)
        invisible(lapply(c("glmnet", "{peer}"), loadNamespace))
        cat(sum(summary(system.time({PEERS[peer]}))[1:2]))
        """
        Path(folder, "run.R").write_text(code)
        done = subprocess.run(["Rscript", "run.R"], cwd=folder, stdout=subprocess.PIPE, text=True, check=True)
    return float(done.stdout.split()[-1])


def race_stabs(title, X, y):
    labels, options = ci.cluster_variables(X).cut(0.4, max_size=20), {"random_state": 0, "n_jobs": 1}
    theirs = peer_seconds("stabs", X, y)
    for kind, clusters in (("clusters given", labels), ("singletons", "singletons"), ("own tree", None)):
        ours = seconds(lambda clusters=clusters: ci.stability_selection(X, y, clusters=clusters, **options))
        print(f"| stability, {title}, {kind} | {ours:.3f} | stabs {theirs:.2f} | {theirs / ours:.0f} |", flush=True)


def speed(path):
    table, rng = pd.read_csv(path).to_numpy(), np.random.default_rng(0)
    X, y = table[:, 1:], table[:, 0]
    print("| Task | Seconds | Peer's seconds | Ratio |\n| --- | --- | --- | --- |")
    race_stabs("riboflavin", X, y)
    race_stabs("1000 x 15000", *scenarios.scattered(rng, scenarios.blocks(rng, 1000, 15_000, 0.8), 10, 2)[:2])
    theirs = peer_seconds("MLGL", X, y)
    for rule in ("guarded", "published"):
        ours = seconds(lambda rule=rule: ci.multilayer_selection(X, y, rule=rule, random_state=0, n_jobs=1))
        print(f"| multi-layer, riboflavin, {rule} | {ours:.3f} | MLGL {theirs:.2f} | {theirs / ours:.0f} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        {"errors": errors, "speed": speed}[sys.argv[1]](*sys.argv[2:])
