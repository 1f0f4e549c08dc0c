# %% [markdown]
# # Is it better to select from every level of the tree?
#
# Figures 2 to 4 and the table of the poster by Grimonprez, Celisse and Marot (2016), "Variable selection by exploiting
# correlation". **The poster does not state its settings, so these are our choices:**
#
# - 100 rows, and 50 blocks of 10 variables that correlate at ρ. Five variables in different blocks have the
#   coefficient 1, and the signal has twice the variance of the noise.
# - The tree is average linkage on 1 − |correlation|. The "best partition" is its cut at the highest jump
#   between two merges.
# - A group is *true* if it holds an active variable and lies within that variable's block. Nested true groups count
#   once. Every other group is *false*.
# - The paths of Figures 2 and 4 use all rows. The tests split them in half.
#
# `python -m benchmarks.papers` runs this file with more runs.

# %%
import os
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer

import clusterinf as ci

RUNS = int(os.environ.get("RUNS", 5))
RIBOFLAVIN = os.environ.get("RIBOFLAVIN")  # the path of a table with the response first, if you have one
N, P, BLOCK, K, RHOS = 100, 500, 10, 5, (0.9, 0.7, 0.5)
STYLES = {
    "multi-layer": {"color": "black"},
    "multi-layer, no size cap": {"color": "black", "linestyle": ":"},
    "group lasso, best partition": {"color": "#D55E00", "linestyle": "--"},
    "representative lasso, best partition": {"color": "#0072B2", "linestyle": "-."},
}


def draw_response(rng, X, active):
    signal = X[:, active].sum(axis=1)
    return signal + signal.std() / np.sqrt(2) * rng.standard_normal(len(X))


def draw_study(run, rho):
    rng = np.random.default_rng([run, round(10 * rho)])
    shared = rng.standard_normal((N, P // BLOCK)).repeat(BLOCK, axis=1)
    X = np.sqrt(rho) * shared + np.sqrt(1 - rho) * rng.standard_normal((N, P))
    active = BLOCK * rng.choice(P // BLOCK, K, replace=False)
    return X, draw_response(rng, X, active), active


def true_and_false(groups, active):
    found = [j for group in groups for j in active if j in group and all(k // BLOCK == j // BLOCK for k in group)]
    return len(set(found)), len(groups) - len(found)


def estimators(X):
    tree = ci.cluster_variables(X)
    merges = tree.linkage[:, 2]
    best = tree.cut(merges[np.diff(merges).argmax()])
    return {
        "multi-layer": ci.MultiLayerGroupLasso(tree=tree),
        "multi-layer, no size cap": ci.MultiLayerGroupLasso(tree=tree, max_cluster_size=None),
        "group lasso, best partition": ci.ClusterGroupLasso(clusters=best),
        "representative lasso, best partition": ci.ClusterRepresentativeLasso(clusters=best),
    }


def best_within(budgets, costs, gains):
    """For each budget, the most that any point of a path gains at no greater cost."""
    return np.where(np.array(costs) <= budgets[:, None], gains, 0).max(axis=1)


# %% [markdown]
# ## Figure 2: true against false groups along the path

# %%
FALSE = np.arange(11)
compared, curves = ["multi-layer", "group lasso, best partition"], {}
for run, rho in product(range(RUNS), RHOS):
    X, y, active = draw_study(run, rho)
    methods = estimators(X)
    for method in compared:
        path = methods[method].path(X, y, max_active=30)
        true, false = np.transpose([true_and_false([*map(path.members, groups)], active) for groups in path.active])
        curves[rho, method, run] = best_within(FALSE, false, true)
curves = pd.DataFrame(curves, FALSE).T.rename_axis(["rho", "method", "run"]).sort_index()

figure_2, axes = plt.subplots(1, 3, figsize=(10, 3.4), sharey=True, layout="constrained")
for ax, rho in zip(axes, RHOS, strict=True):
    for method in compared:
        ax.plot(FALSE, curves.xs((rho, method)).mean(), label=method, **STYLES[method])
    ax.set(title=f"ρ = {rho}", xlabel="False groups", ylim=(0, K + 0.1))
axes[0].set_ylabel("True groups")
axes[0].legend(frameon=False, loc="lower right")
plt.show()

# %% [markdown]
# How many more true groups the multi-layer path finds, with no false group and with at most two, paired by run:

# %%
gain = curves.xs(compared[0], level="method") - curves.xs(compared[1], level="method")
gain = gain[[0, 2]].groupby("rho").agg(["mean", "sem"]).sort_index(ascending=False)
gain.round(2)

# %% [markdown]
# ## Figure 3: rejections against λ
#
# `rule="published"` is the poster's procedure: test at each λ, and keep the λ with the most rejections.

# %%
X, y, active = draw_study(0, 0.7)
figure_3 = ci.multilayer_selection(X, y, rule="published", random_state=0).plot("rejections").figure
plt.show()

# %% [markdown]
# ## The table: before and after testing
#
# The poster has 4.28 true and 6.12 false groups before testing, and 2.84 and 0.09 after. The last column is the share
# of runs with a group that holds no active variable at all, which a 5% error rate should hold at 0.05. The default
# rule, "guarded", is shown too.

# %%
counts = {}
for run, rho in product(range(RUNS), RHOS):
    X, y, active = draw_study(run, rho)
    published = ci.multilayer_selection(X, y, rule="published", random_state=run, n_jobs=1)
    stages = {
        "before testing": published.nodes.query("selected")["members"].tolist(),
        "after testing": published.clusters,
        "guarded": ci.multilayer_selection(X, y, random_state=run, n_jobs=1).clusters,
    }
    for stage, groups in stages.items():
        counts[rho, stage, run] = (*true_and_false(groups, active), any(set(active).isdisjoint(g) for g in groups))
counts = pd.DataFrame(counts, ["true", "false", "any empty"], dtype=float).T.rename_axis(["rho", "stage", "run"])
table = counts.groupby(["rho", "stage"], sort=False).mean()
table.round(2)

# %% [markdown]
# Testing removes most false groups, and costs some true ones.

# %%
overall = table.groupby("stage").mean()
assert overall.loc["after testing", "false"] < overall.loc["before testing", "false"] / 2
assert 1 < overall.loc["after testing", "true"] <= overall.loc["before testing", "true"]

# %% [markdown]
# ## Figure 4: real predictors
#
# The poster uses 1,000 genes of the riboflavin data (71 rows), and simulates the response from one random gene and the
# nine that correlate most with it. Set `RIBOFLAVIN` to that table's path to do the same with its 1,000 most variable
# genes. Otherwise we take 71 rows of scikit-learn's breast cancer data. Its 30 variables show the method, but are too
# few to test the claim.

# %%
if RIBOFLAVIN:
    genes = ci.read_table(RIBOFLAVIN).iloc[:, 1:]
    real = genes[genes.var().nlargest(1000).index]
else:
    real = load_breast_cancer(as_frame=True).data.sample(71, random_state=0)
X = ((real - real.mean()) / real.std()).to_numpy()
closeness, methods = np.abs(np.corrcoef(X.T)), estimators(X)
sizes = np.bincount(methods["group lasso, best partition"].clusters)
assert sizes.max() > X.shape[1] / 2  # as on the poster: the highest jump leaves one very large cluster
print(f"The best partition of {X.shape[1]} variables has {len(sizes)} clusters; the largest holds {sizes.max()}.")

SELECTED, recovery = np.arange(X.shape[1] + 1), {}
for run in range(RUNS):
    rng = np.random.default_rng(run)
    active = np.argsort(-closeness[rng.integers(X.shape[1])])[:10]
    y = draw_response(rng, X, active)
    for method, estimator in methods.items():
        selected = estimator.path(X, y).coefs != 0
        recovery[method, run] = best_within(SELECTED, selected.sum(axis=1), selected[:, active].mean(axis=1))
recovery = pd.DataFrame(recovery, SELECTED).T.groupby(level=0, sort=False).mean()

figure_4, ax = plt.subplots(figsize=(7.5, 4), layout="constrained")
for method, style in STYLES.items():
    ax.step(SELECTED[1:], recovery.loc[method][1:], where="post", label=method, **style)
ax.set(xscale="log", xlabel="Variables selected, at most", ylabel="Share of active variables found")
figure_4.legend(loc="outside upper center", ncols=2, frameon=False)
plt.show()

# %%
found = recovery[[size for size in (10, 20, 50, 100, 500) if size < X.shape[1]]]
found.round(2)
