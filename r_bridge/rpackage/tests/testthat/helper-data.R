# Eight modules of four genes, with strong effects of g1 and g13.
simulate_genes <- function(n = 120) {
  set.seed(1)
  X <- matrix(rnorm(n * 8), n)[, rep(1:8, each = 4)] + rnorm(n * 32, sd = 0.3)
  colnames(X) <- paste0("g", 1:32)
  list(X = X, y = 2 * X[, 1] - 2 * X[, 13] + rnorm(n))
}

significance <- function(...) cluster_significance(..., n_pairs = 10, random_state = 1)

expect_finds <- function(fit, variables) expect_true(all(variables %in% unlist(fit$clusters)))

expect_refusal <- function(code, message) expect_error(code, message, class = "clusterinf_input_error")
