"""Error rate and power of `cluster_significance` on simulations with a known truth.

python -m benchmarks.calibration [--runs N] [--pairs N] [--test pcr]
    [scenario | FILE.csv,COLUMNS,EFFECTS,SIGNAL_TO_NOISE[,total] ...]
"""

import argparse
import sys

import pandas as pd
from joblib import Parallel, delayed
from scipy import stats

import clusterinf as ci
from benchmarks import scenarios

ALPHA = 0.05


def score(result, active):
    """`fwer`: a reported cluster is false. `nodes`: a significant node is. A run with a false cluster finds nothing."""
    wrong, _, finds, resolution = scenarios.score(result.clusters, active)
    significant = result.nodes.query("significant")["node"]
    return {
        "fwer": wrong,
        "nodes": any(active.isdisjoint(result.tree.members(node).tolist()) for node in significant),
        "finds": 0 if wrong else finds,
        "resolution": 0 if wrong else resolution,
    }


def one_run(draw, name, seed, **options):
    study = draw(name, seed)
    result = ci.cluster_significance(study.X, study.y, random_state=seed, n_jobs=1, **study.options, **options)
    return score(result, study.active)


def exceeds_level(errors):
    return stats.binom.sf(errors.sum() - 1, len(errors), ALPHA) < 0.01


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(scenarios.SCENARIOS))
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--pairs", type=int, default=50)
    parser.add_argument("--test", default="directional")
    args = parser.parse_args()
    seeds, failed = range(args.first_seed, args.first_seed + args.runs), False
    print("| Scenario | FWER | FWER of `nodes` | Finds | Resolution |\n| --- | --- | --- | --- | --- |")
    for name in args.names:
        runs = pd.DataFrame(
            Parallel(args.jobs)(
                delayed(one_run)(scenarios.draw, name, s, test=args.test, n_pairs=args.pairs) for s in seeds
            )
        )
        mean, missed = runs.mean(), exceeds_level(runs.fwer) or exceeds_level(runs.nodes)
        row = f"| {name} | {mean.fwer:.3f} | {mean.nodes:.3f} | {mean.finds:.2f} | {mean.resolution:.2f} |"
        print(row + " ABOVE THE LEVEL" * bool(missed), flush=True)
        failed |= missed
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
