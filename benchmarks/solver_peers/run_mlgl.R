# MLGL's path on a given tree, with its own weights: Rscript run_mlgl.R FOLDER FAMILY CAP
arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
suppressMessages(library(MLGL))
read <- function(name) readBin(name, "double", file.size(name) / 8)
y <- read("y")
X <- matrix(read("X"), length(y))
p <- ncol(X)
linkage <- matrix(read("linkage"), ncol = 4)
merge <- ifelse(linkage[, 1:2] < p, -linkage[, 1:2] - 1, linkage[, 1:2] - p + 1)
tree <- structure(list(merge = merge, height = linkage[, 3], order = seq_len(p)), class = "hclust")
binary <- arguments[2] == "binomial"

time <- system.time(fit <- MLGL(
  X, if (binary) 2 * y - 1 else y, tree, lambda = read("alphas"), loss = if (binary) "logit" else "ls",
  sizeMaxGroup = as.numeric(arguments[3])
))
rows <- sapply(seq_along(fit$lambda), function(k) {
  norms <- sqrt(vapply(split(fit$beta[[k]]^2, fit$group[[k]]), sum, 0))
  penalty <- sum(norms * fit$structure$weight[sort(unique(fit$group[[k]]))])
  c(time[[1]] + time[[2]], penalty, fit$b0[k] + X[, fit$var[[k]], drop = FALSE] %*% fit$beta[[k]])
})
write.table(t(rows), "fits.txt", row.names = FALSE, col.names = FALSE)
