"""Files as R itself writes them."""

import numpy as np
import pandas as pd
import pytest

from clusterinf import InputError, read_table

DATA = """
d <- data.frame(y = c(0.5, NA, -2.25), k = c(1L, NA, 3L), f = factor(c("low", NA, "high"), c("low", "high")),
                word = c("a", "b c", NA), flag = c(TRUE, NA, FALSE), row.names = c("s1", "s2", "s3"))
m <- matrix(1:6 / 4, 3, dimnames = list(rownames(d), c("g1", "g2")))
"""
EXPECTED = {
    "y": [0.5, None, -2.25],
    "k": [1, None, 3],
    "f": ["low", None, "high"],
    "word": ["a", "b c", None],
    "flag": [1, None, 0],
}


def test_a_data_frame_in_every_format(rscript, tmp_path):
    rscript(
        DATA
        + """write.csv(d, "d.csv"); write.csv2(d, "d2.csv"); write.table(d, "d.txt")
        write.table(d, gzfile("d.tsv.gz"), sep = "\\t", quote = FALSE); saveRDS(d, "d.rds"); note <- "x"
        save(d, note, file = "d.RData")"""
    )
    for name in ["d.csv", "d2.csv", "d.txt", "d.tsv.gz", "d.rds", "d.RData"]:
        table = read_table(tmp_path / name)
        assert table.index.tolist() == ["s1", "s2", "s3"], name
        assert {key: [None if pd.isna(cell) else cell for cell in table[key]] for key in table} == EXPECTED, name
    assert table.f.cat.categories.tolist() == ["low", "high"]


def test_matrices_lists_and_several_objects(rscript, tmp_path):
    rscript(
        DATA
        + """nested <- data.frame(y = d$y, NIR = I(m)); save(nested, m, file = "both.RData")
        saveRDS(unname(m), "bare.rds"); saveRDS(list(x = m, y = d$y), "list.rds"); saveRDS(t(m), "wide.rds")
        saveRDS(matrix(c(1L, NA, 3L, 4L), 2, dimnames = list(NULL, c("a", "b"))), "whole.rds")
        saveRDS(data.frame(a = 1:2, a = 3:4, check.names = FALSE), "twice.rds"); saveRDS(1:3, "vector.rds")"""
    )
    m = np.arange(1, 7).reshape(2, 3).T / 4
    nested = read_table(tmp_path / "both.RData", part="nested")
    assert list(nested) == ["y", "NIR.g1", "NIR.g2"] and np.array_equal(nested.iloc[:, 1:], m)
    assert read_table(tmp_path / "both.RData", part="m").equals(read_table(tmp_path / "wide.rds", transpose=True))
    assert read_table(tmp_path / "bare.rds").V2.tolist() == m[:, 1].tolist()
    assert list(read_table(tmp_path / "list.rds")) == ["x.g1", "x.g2", "y"]
    np.testing.assert_array_equal(read_table(tmp_path / "whole.rds").a, [1, np.nan])
    for name, message in {"both.RData": "'nested', 'm'", "twice.rds": "repeated", "vector.rds": "no table"}.items():
        with pytest.raises(InputError, match=message):
            read_table(tmp_path / name)
