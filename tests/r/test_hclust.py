"""All eight linkages against R's hclust."""

import numpy as np
import pytest

from clusterinf import cluster_variables
from tests.trees.designs import LINKAGES, block_design

R_DISTANCES = {
    "correlation": "as.dist(1 - abs(cor(X)))",
    "squared_correlation": "as.dist(1 - cor(X)^2)",
    "euclidean": "dist(t(scale(X))) * sqrt(nrow(X) / (nrow(X) - 1))",
}


@pytest.mark.parametrize("distance", R_DISTANCES)
def test_merges_and_heights_equal_hclust(distance, rscript, tmp_path):
    X, p = block_design(40, 15, 8, 0.7), 120
    np.savetxt(tmp_path / "X.txt", X)
    rscript(f"""
        X <- as.matrix(read.table("X.txt"))
        for (method in c({", ".join(map(repr, LINKAGES))})) {{
            tree <- hclust({R_DISTANCES[distance]}, method)
            write.table(cbind(tree$merge, tree$height), method, row.names = FALSE, col.names = FALSE)
        }}
    """)
    for method in LINKAGES:
        expected, tree = np.loadtxt(tmp_path / method), cluster_variables(X, method, distance)
        merges = expected[:, :2]
        np.testing.assert_array_equal(tree.children, np.sort(np.where(merges < 0, -merges, merges + p) - 1), method)
        np.testing.assert_allclose(tree.linkage[:, 2], expected[:, 2], rtol=0, atol=1e-10, err_msg=method)
