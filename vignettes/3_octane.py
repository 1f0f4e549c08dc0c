# %% [markdown]
# # Which wavelengths predict octane?
#
# Near-infrared spectra of 60 gasoline samples at 401 wavelengths (Kalivas 1997), from the R package pls. This needs R
# and rpy2, for the data only.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from rpy2.robjects import r
from sklearn.model_selection import KFold, cross_val_score

import clusterinf as ci
from r_bridge import from_r

X = from_r(r("unclass(pls::gasoline$NIR)")).reset_index(drop=True)
octane = pd.Series(from_r(r("pls::gasoline$octane")), name="octane")
wavelengths = X.columns.str.removesuffix(" nm").astype(int).to_numpy()

neighbours = np.median(np.diag(X.corr(), 1))
assert neighbours > 0.99
print(f"{X.shape[0]} spectra; neighbouring wavelengths correlate at {neighbours:.3f} (median).")

# %% [markdown]
# ## Which bands matter?
#
# With neighbours this alike, no method can name one wavelength. `positions` lets the tree merge only neighbours, so
# that its nodes are bands. A reported cluster can still have gaps: it takes in any wavelength that could stand in for
# its lead.

# %%
result = ci.cluster_significance(X, octane, positions=wavelengths, random_state=0)
result

# %%
figure, (above, below) = plt.subplots(2, sharex=True, figsize=(9, 6), height_ratios=[1, 2], layout="constrained")
above.plot(wavelengths, X.T, color="grey", linewidth=0.3)
above.set_ylabel("log(1/R)")
result.plot("positions", ax=below).set_xlabel("Wavelength (nm)")
plt.show()

# %% [markdown]
# One cluster has its lead in the absorption band near 1,200 nm, where more absorption goes with less octane.

# %%
near_1200 = result.table[result.table["lead"].str.removesuffix(" nm").astype(int).between(1180, 1250)]
assert "negative" in near_1200["direction"].tolist()

# %% [markdown]
# ## How well do bands predict?
#
# Prediction asks less than significance does, and uses more of the spectrum. The estimators take the same `positions`.

# %%
lasso = ci.ClusterRepresentativeLasso(positions=wavelengths, height=0.02, alpha_min_ratio=0.001, random_state=0)
lasso.fit(X, octane)
figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
ci.plot_path(lasso, ax=left)
ci.plot_cv(lasso, ax=right)
plt.show()

# %% [markdown]
# The curve on the right chose the penalty, so it flatters it. An outer cross-validation, which repeats the clustering
# and the tuning in each fold, does not.

# %%
explained = cross_val_score(lasso, X, octane, cv=KFold(5, shuffle=True, random_state=0)).mean()
assert explained > 0.9
print(f"{len(lasso.selected_clusters_)} bands; R² on held-out samples: {explained:.2f}")
