# %% [markdown]
# # Which clusters matter?
#
# A first analysis, and how to read it. The study is simulated, so the answer can be checked: 500 genes in blocks of 10
# that correlate at 0.9. One gene in each of four blocks moves the trait, and so does age.

# %%
import matplotlib.pyplot as plt
import numpy as np

import clusterinf as ci
from clusterinf.demo import compare_with_truth, simulate_study

X, y, covariates, planted = simulate_study(seed=0)
X.iloc[:4, :6]

# %% [markdown]
# Looking at one gene at a time is no help. Nearly every gene in a planted block correlates with the trait.

# %%
strong = X.columns[X.corrwith(y).abs() > 0.3]
assert len(strong) > 5 * len(planted)
print(f"{len(strong)} genes correlate with the trait at more than 0.3, and {len(planted)} have an effect.")

# %% [markdown]
# ## The analysis

# %%
result = ci.cluster_significance(X, y, covariates=covariates, random_state=0)
result

# %% [markdown]
# Each row is a claim: *at least one member of this cluster has an effect, given all other genes and the covariates*.
# The chance that any of the claims is false is held at 5%, and the p-values are adjusted already.
#
# - A cluster of one is a gene that the data tell from all its neighbours.
# - In a larger cluster the data cannot say which member carries the effect. `lead` is the best guess, and no more.
# - `stability` is the share of half-samples that selected a member, and `min_correlation` says how tight a cluster is.

# %%
print(compare_with_truth(result.clusters, planted))
assert len(result.clusters) == len(planted)
assert all(len(planted.keys() & cluster) == 1 for cluster in result.clusters)

# %% [markdown]
# ## The pictures
#
# The tree shows where the clusters lie among all genes.

# %%
result.plot()
plt.show()

# %% [markdown]
# The heat map shows how close the genes are that each cluster was told apart from.

# %%
result.plot("correlation")
plt.show()

# %% [markdown]
# ## A stricter level
#
# `at` needs no new fits. A stricter level pays with larger clusters, and then with fewer.

# %%
strict = result.at(alpha=0.001)
assert strict.table["size"].mean() >= result.table["size"].mean()
strict.table[["lead", "size", "pvalue"]]

# %% [markdown]
# ## How large are the effects?
#
# `refit` regresses the trait on the covariates and on each cluster's first principal component. The clusters were
# chosen on the same data, so these estimates lean away from zero.

# %%
result.refit.params

# %% [markdown]
# ## When there is nothing to find
#
# With the trait shuffled, the summary says so and lists the nearest misses. Noise can have a high stability: read the
# p-value.

# %%
shuffled = ci.cluster_significance(X, np.random.default_rng(0).permutation(y), random_state=0)
assert not shuffled.clusters
shuffled

# %% [markdown]
# `ci.render_report(result)` gives all this as one web page, with a methods paragraph for a paper.
