# %% [markdown]
# # How do I take a result to R, and is the tree the one that R would build?
#
# `r_bridge` needs R and rpy2. To work from R instead, see the R package's own vignette: `vignette("clusterinf")`.

# %%
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
from rpy2.robjects import globalenv, r

import clusterinf as ci
import r_bridge
from clusterinf.demo import simulate_study

X, y, covariates, _ = simulate_study(seed=0)
tree = ci.cluster_variables(X)

# %% [markdown]
# ## The check against hclust
#
# R computes its own distances from the data and clusters them again.

# %%
check = r_bridge.validate_against_hclust(X, tree)
assert check.verdict == "same"
check

# %% [markdown]
# The check can fail. Here is a tree of complete linkage, passed off as one of average linkage.

# %%
wrong = r_bridge.validate_against_hclust(X, ci.cluster_variables(X, "complete"), method="average")
assert not wrong.ok
wrong

# %% [markdown]
# ## A tree is an hclust object
#
# R's own functions work on it, and `cutree` agrees with `Tree.cut`.

# %%
globalenv["tree"] = r_bridge.to_r(tree)
labels = r_bridge.from_r(r("unname(cutree(tree, h = 0.4))"))
assert (labels - 1 == tree.cut(0.4)).all()
print(r("tree"))

# %% [markdown]
# ## A result is a plain list
#
# It holds no pointer to Python, so a colleague with only R can read the file.

# %%
result = ci.cluster_significance(X, y, covariates=covariates, tree=tree, random_state=0)
with tempfile.TemporaryDirectory() as folder:
    r_bridge.write_rds(result, Path(folder, "result.rds"))
    globalenv["result"] = r["readRDS"](str(Path(folder, "result.rds")))
table = r_bridge.from_r(r('result$table[c("lead", "size", "pvalue")]'))
assert table["lead"].tolist() == result.table["lead"].tolist()
print(r('result$table[c("lead", "size", "pvalue")]'))

# %% [markdown]
# ## And back
#
# Any tree that R builds can steer the analysis, such as this one on rank correlations.

# %%
globalenv["X"] = r_bridge.to_r(X)
ranks = r_bridge.from_r(r('hclust(as.dist(1 - abs(cor(X, method = "spearman"))), "average")'))
again = ci.cluster_significance(X, y, covariates=covariates, tree=ranks, random_state=0)
assert set(again.table["lead"]) == set(result.table["lead"])
again.plot()
plt.show()
