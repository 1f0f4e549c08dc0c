library(testthat)
library(clusterinf)

test_check("clusterinf")
