"""The bounds against stabs, and the component tests against prcomp with anova, survival and MLGL's formula."""

import io
import itertools

import numpy as np
import pandas as pd
import pytest

from clusterinf import hierarchical_test, pcr_test, stability_bound
from tests.test_pcr import LABELS, blocks

STABS = """
suppressMessages(library(stabs))
grid <- read.csv("grid.csv")
for (i in seq_len(nrow(grid))) {
  found <- do.call(stabsel_parameters, as.list(grid[i, ]))
  cat(found$q, format(c(found$cutoff, found$specifiedPFER), digits = 15), "\\n")
}
"""


@pytest.mark.parametrize(
    ("given", "unknown"),
    [
        ({"q": [3, 12], "cutoff": [0.6, 0.75, 0.9, 1]}, "pfer"),
        ({"q": [7, 9], "PFER": [0.93]}, "cutoff"),
        ({"cutoff": [0.7, 0.9], "PFER": [0.93]}, "q"),
    ],
)
def test_bounds_equal_those_of_stabs(rscript, tmp_path, given, unknown):
    axes = {"p": [100, 400], "B": [10, 50] if unknown == "pfer" else [10], **given}
    axes["assumption"] = ["none", "unimodal", "r-concave"]
    grid = pd.DataFrame(itertools.product(*axes.values()), columns=list(axes))
    grid.to_csv(tmp_path / "grid.csv", index=False)
    theirs = pd.DataFrame(np.loadtxt(io.StringIO(rscript(STABS))), columns=["q", "cutoff", "pfer"])
    options = grid.rename(columns={"B": "n_pairs", "PFER": "pfer", "assumption": "bound"}).to_dict("records")
    ours = np.array([getattr(stability_bound(**row), unknown) for row in options])
    searched = (grid.assumption == "r-concave").to_numpy() & (unknown == "pfer")
    np.testing.assert_allclose(ours[~searched], theirs[unknown][~searched], rtol=1e-9)
    # The largest tail lies at the end of an interval, and stabs' search stops a little short of that end.
    shortfall = ((ours - theirs[unknown]) / grid.p)[searched]
    assert shortfall.between(0, 1e-5).all()


@pytest.fixture
def in_r(rscript, tmp_path):
    """Runs R code with the data as X, y and age, and reads the numbers that it hands to show()."""

    def run(X, y, code):
        np.savetxt(tmp_path / "X.txt", X)
        np.savetxt(tmp_path / "y.txt", y)
        start = """
        X <- as.matrix(read.table("X.txt")); y <- drop(as.matrix(read.table("y.txt"))); age <- X[, 1] * X[, 4]
        scores <- function(members, k = 1) prcomp(X[, members, drop = FALSE], scale. = TRUE)$x[, 1:k, drop = FALSE]
        show <- function(values) cat(format(values, digits = 15), "\\n")
        """
        return np.loadtxt(io.StringIO(rscript(start + code)))

    return run


@pytest.mark.parametrize("k", [1, 2])
@pytest.mark.parametrize("family", ["gaussian", "binomial", "cox"])
def test_pcr_test_equals_prcomp_with_anova(in_r, family, k):
    X, y = blocks(family)
    statistic = {
        "gaussian": "anova(lm(y ~ age + rest), lm(y ~ age + rest + own))$F[2]",
        "binomial": """anova(glm(y ~ age + rest, binomial, epsilon = 1e-14),
                             glm(y ~ age + rest + own, binomial), test = "Rao")$Rao[2]""",
        "cox": """{ library(survival); s <- Surv(y[, 1], y[, 2]); null <- coxph(s ~ age + rest, ties = "breslow")
                    coxph(s ~ age + rest + own, ties = "breslow", init = c(coef(null), rep(0, k)))$score }""",
    }[family]
    code = f"""
    k <- {k}; parts <- lapply(split(1:12, rep(1:4, each = 3)), scores, k)
    for (j in 1:4) {{ own <- parts[[j]]; rest <- do.call(cbind, parts[-j]); show({statistic}) }}
    """
    ours = pcr_test(X, y, LABELS, family, n_components=k, covariates=X.x0 * X.x3).table.statistic
    correction = 1 if family == "gaussian" else (120 - 2 - 3 * k) / 120
    np.testing.assert_allclose(ours, correction * in_r(X, y, code), rtol=1e-4)


def test_intervals_equal_confint(in_r):
    X, y = blocks()
    code = "z <- scale(scores(1:3)) * sqrt(120 / 119); show(sort(abs(confint(lm(y ~ z + scores(4:6)))[2, ])))"
    first = pcr_test(X, y, [[0, 1, 2], [3, 4, 5]]).estimates.iloc[0]
    np.testing.assert_allclose([first.lower, first.upper], in_r(X, y, code))


def test_raw_p_values_follow_the_formula_of_mlgl(in_r):
    """Each smallest cluster gives its first component, and a node gets the partial F test of those inside it."""
    X, y = blocks()
    clusters = [range(9), range(3, 9), range(3, 5), range(9, 12)]
    code = """
    Z <- sapply(list(1:3, 4:5, 6:9, 10:12), scores)
    for (inside in list(1:3, 2:3, 4, 2, 1, 3)) show(anova(lm(y ~ Z[, -inside]), lm(y ~ Z))[2, "Pr(>F)"])
    """
    np.testing.assert_allclose(hierarchical_test(X, y, clusters).nodes.p_value, in_r(X, y, code), rtol=1e-8)
