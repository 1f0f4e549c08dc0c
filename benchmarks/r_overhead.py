"""The time of a call from R beside the same call from Python, in one process and once both are loaded.

python -m benchmarks.r_overhead [FILE.csv]   (the response in the first column; without a file, 1,000 x 20,000)
Needs the R package: `make r-env`.
"""

import os
import subprocess
import sys

from benchmarks.peers import ONE_THREAD

SCRIPT = r"""
library(clusterinf)
file <- commandArgs(trailingOnly = TRUE)
if (length(file)) {
  study <- read.csv(file, check.names = FALSE)
} else {
  set.seed(1)
  X <- matrix(rnorm(1000 * 2000), 1000)[, rep(1:2000, each = 10)] + rnorm(1000 * 20000, sd = 0.5)
  study <- data.frame(y = rowSums(X[, 1 + 1000 * 0:9]) / 2 + rnorm(1000), X)
}
names(study)[1] <- "y"
X <- as.matrix(study[-1])
in_python <- reticulate::import("clusterinf", convert = FALSE)
frame <- reticulate::import("pandas", convert = FALSE)$DataFrame(X, columns = colnames(X))
y <- reticulate::np_array(study$y)
rounds <- if (length(file)) 15 else 3
cpu <- function(call) sum(system.time(call())[1:2])
for (name in c("cluster_significance", "stability_selection", "multilayer_selection")) {
  calls <- list(
    python = function() in_python[[name]](frame, y, random_state = 1L, n_jobs = 1L),
    matrix = function() get(name)(X, study$y, random_state = 1, n_jobs = 1),
    formula = function() get(name)(y ~ ., study, random_state = 1, n_jobs = 1)
  )
  get(name)(X[, 1:200], study$y)
  seconds <- apply(replicate(rounds, sapply(calls, cpu)), 1, min)
  cells <- sprintf("%s %.3f s (%+.0f%%)", names(calls), seconds, 100 * (seconds / seconds[1] - 1))
  cat(sprintf("%-22s", name), cells, "\n")
}
"""

if __name__ == "__main__":
    env = os.environ | ONE_THREAD | {"RETICULATE_PYTHON": sys.executable}
    subprocess.run(["Rscript", "-", *sys.argv[1:]], input=SCRIPT, text=True, env=env, check=True)
