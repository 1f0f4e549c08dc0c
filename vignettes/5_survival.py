# %% [markdown]
# # Which measurements predict survival, beyond age, sex and treatment?
#
# The Mayo Clinic's trial in primary biliary cholangitis, from the R package survival: 312 patients, with laboratory
# values and clinical signs at entry. This needs R and rpy2, for the data only.

# %%
import matplotlib.pyplot as plt
import numpy as np
from rpy2.robjects import r

import clusterinf as ci
from r_bridge import from_r

trial = from_r(r("subset(survival::pbc, !is.na(trt))"))
laboratory = ["bili", "chol", "albumin", "copper", "alk.phos", "ast", "trig", "platelet", "protime"]
signs = ["ascites", "hepato", "spiders", "edema", "stage"]
X = np.log(trial[laboratory].astype(float)).join(trial[signs].astype(float))
survival = trial[["time"]].assign(died=trial["status"] == 2)  # a transplant counts as censored
covariates = trial[["age", "sex", "trt"]]

# %% [markdown]
# ## Gaps
#
# Some laboratory values are missing. Nothing is dropped or filled in unless you say so.

# %%
try:
    ci.cluster_significance(X, survival, family="cox", covariates=covariates)
except ci.InputError as error:
    print(error)

# %% [markdown]
# ## The Cox model
#
# Covariates are in every model, unpenalised, and may be text or categories.

# %%
result = ci.cluster_significance(X, survival, family="cox", covariates=covariates, missing="impute", random_state=0)
assert ["bili"] in result.clusters
result

# %%
result.plot()
plt.show()

# %% [markdown]
# Bilirubin stands alone. The hazard ratios below are for one standard deviation of each cluster's first component.
# They are estimates after selection, so they lean away from 1.

# %%
ratios = dict(zip(result.refit.model.exog_names, np.exp(result.refit.params).round(2).tolist(), strict=True))
assert ratios["age"] > 1
ratios

# %% [markdown]
# ## As a case-control study
#
# Cases died within five years, and controls are known to have lived longer. A response with two values is binomial,
# and the summary names the positive class.

# %%
early = trial["time"] < 5 * 365.25
known = survival["died"] | ~early
outcome = early[known].map({True: "died", False: "alive"}).rename("five years")
cases = ci.cluster_significance(X[known], outcome, covariates=covariates[known], missing="impute", random_state=0)
assert any("bili" in cluster for cluster in cases.clusters)
cases

# %% [markdown]
# ## Clusters that you define
#
# To test groups that you fixed before seeing the response, no splitting is needed.

# %%
panels = {
    "cholestasis": ["bili", "alk.phos", "chol", "copper"],
    "synthesis": ["albumin", "protime"],
    "signs": ["ascites", "hepato", "spiders", "edema"],
}
ci.pcr_test(X, survival, panels, family="cox", covariates=covariates, missing="impute")
