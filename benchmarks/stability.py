"""Stability selection and the multi-layer procedure.

python -m benchmarks.stability errors [RUNS [SCENARIO ...]]   false and true clusters in simulations
python -m benchmarks.stability speed RIBOFLAVIN.csv           against stabs and MLGL; the response is the first column
"""

import sys

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import clusterinf as ci
from benchmarks import peers, scenarios
from benchmarks.clustering import cpu_seconds

OPTIONS = {"random_state": 0, "n_jobs": 1}


def one_run(name, seed):
    X, y, active, options = scenarios.draw(name, seed)
    options = {**options, **OPTIONS, "random_state": seed}
    stable = scenarios.score(ci.stability_selection(X, y, **options).clusters, active)
    layered = scenarios.score(ci.multilayer_selection(X, y, **options).clusters, active)
    return stable.false, stable.finds, layered.fwer, 0 if layered.fwer else layered.finds


def errors(runs=100, *names):
    print("| Scenario | Stability: false | finds | Multi-layer: FWER | finds |\n| --- | --- | --- | --- | --- |")
    for name in names or scenarios.SCENARIOS:
        means = np.mean([one_run(name, seed) for seed in range(int(runs))], axis=0)
        print(f"| {name} |", " | ".join(f"{mean:.2f}" for mean in means), "|", flush=True)


def race(title, study, function, variants, peer):
    (theirs,), _, _ = peers.run(peer, [study])
    for variant, options in variants.items():
        ours = cpu_seconds(function, study.X, study.y, repeats=2, **options, **OPTIONS)
        print(f"| {title}, {variant} | {ours:.3f} | {peer} {theirs:.2f} | {theirs / ours:.0f} |", flush=True)


def speed(path):
    table, rng = pd.read_csv(path).to_numpy(), np.random.default_rng(0)
    real = scenarios.study(table[:, 1:], table[:, 0], [])
    large = scenarios.scattered(rng, scenarios.blocks(rng, 1000, 15_000, 0.8), 10, 2)
    print("| Task | Seconds | Peer's seconds | Ratio |\n| --- | --- | --- | --- |")
    for title, study in (("riboflavin", real), ("1,000 x 15,000", large)):
        given = ci.cluster_variables(study.X).cut(0.4, max_size=20)
        variants = {"clusters given": {"clusters": given}, "singletons": {"clusters": "singletons"}, "own tree": {}}
        race(f"Stability, {title}", study, ci.stability_selection, variants, "stabs")
    rules = {rule: {"rule": rule} for rule in ("guarded", "published")}
    race("Multi-layer, riboflavin", real, ci.multilayer_selection, rules, "MLGL")


if __name__ == "__main__":
    with threadpool_limits(1):
        {"errors": errors, "speed": speed}[sys.argv[1]](*sys.argv[2:])
