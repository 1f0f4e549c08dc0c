import bz2
import gzip
import lzma
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from bed_reader import to_bed
from hypothesis import given, settings
from hypothesis import strategies as st

from clusterinf import InputError, read_table
from clusterinf.files.study import Study

RNG = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    {
        "sample": [f"patient {number}" for number in range(12)],
        "y": RNG.standard_normal(12),
        "receptor": ["+", "-", "None"] * 4,
        "βήτα": RNG.standard_normal(12) * 1e-9,
        "NA": np.r_[1.5, np.nan, RNG.standard_normal(10)],
    }
)
CSV = CLEAN.to_csv(index=False, lineterminator="\n")
SPELLINGS = {
    "plain": CSV,
    "tabs": CLEAN.to_csv(index=False, sep="\t"),
    "pipes": CLEAN.to_csv(index=False, sep="|"),
    "spaces": CLEAN.to_csv(index=False, sep=" ", na_rep="NA"),
    "semicolons": CLEAN.to_csv(index=False, sep=";"),
    "decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "tabs and decimal commas": CLEAN.to_csv(index=False, sep="\t", decimal=","),
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=","),
    "byte-order mark and CRLF": "\ufeff" + CSV.replace("\n", "\r\n"),
    "CR": CSV.replace("\n", "\r"),
    "title": "Study of 2020, second wave; final\n\n" + CSV,
    "padded title": "Results,,,,\nDate,2020,,,\n,,,,\n" + CSV,
    "sep line": "sep=,\n" + CSV,
    "empty rows": CSV.replace("\n", "\n\n,,,,\n"),
    "trailing delimiter": CSV.replace("\n", ",\n"),
    "left margin": "," + CSV.replace("\n", "\n,"),
    "padding": CSV.replace(",", " , "),
    "minus sign": CSV.replace(",-0", ",−0"),
    **{f"missing as {word}": CLEAN.to_csv(index=False, na_rep=word) for word in ["NA", "#N/A", ".", "?", "-", "null"]},
}


def assert_same(table, expected):
    pd.testing.assert_frame_equal(table, expected, check_dtype=False, check_exact=True, check_index_type=False)


@pytest.fixture
def saved(tmp_path):
    def save(text, name="data.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_gives_the_clean_table(saved, spelling):
    assert_same(read_table(saved(SPELLINGS[spelling])), CLEAN)


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zip"])
def test_compression(tmp_path, suffix):
    path = tmp_path / f"data.csv{suffix}"
    if suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("data.csv", CSV)
    else:
        path.write_bytes({".gz": gzip, ".bz2": bz2, ".xz": lzma}[suffix].compress(CSV.encode()))
    assert_same(read_table(path), CLEAN)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="Cannot read"):
        read_table(path)


@pytest.mark.parametrize("corner", ["", False])
@pytest.mark.parametrize("columns", [["y", "receptor", "NA"], ["receptor"], ["y"]])
def test_row_names_with_an_empty_or_short_header(saved, corner, columns):
    named = CLEAN.set_index("sample").rename_axis(None)[columns].rename(columns={"NA": "z"})
    assert_same(read_table(saved(named.to_csv(index_label=corner, sep="\t"))), named)


def test_notes_above_a_narrow_table(saved):
    table = read_table(
        saved("Exported on: Monday\nRows:\t2\nBy:\tthe lab\n\na\tb\tc\n1\t2\t3\n4\t5\t6\n7\t8\t9\n1\t1\t1\n")
    )
    assert table.columns.tolist() == ["a", "b", "c"] and len(table) == 4


def test_a_header_of_wavelengths_and_names_with_leading_zeros(saved):
    table = read_table(saved("id,900,902.5\n007,1,2\n7,3,4\n"))
    assert table.to_dict("list") == {"id": ["007", "7"], "900": [1, 3], "902.5": [2, 4]}


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.floats(allow_nan=False), min_size=2, max_size=6), st.sampled_from(".,"))
def test_floats_come_back_exactly(tmp_path_factory, values, decimal):
    path = tmp_path_factory.mktemp("floats") / "data.csv"
    table = pd.DataFrame({"a": [*values, 0.5], "b": [0.25, *values]})
    table.to_csv(path, index=False, sep=";", decimal=decimal)
    assert_same(read_table(path), table)


def test_transposed_files(saved, tmp_path):
    named = CLEAN.set_index("sample").rename_axis(None)
    for corner in ("gene", "", False):
        assert_same(read_table(saved(named.T.to_csv(index_label=corner)), transpose=True), named)
    commas = named.T.to_csv(sep=";").replace(".", ",")
    assert_same(read_table(saved(commas), transpose=True), named)
    numbers = named[["y", "βήτα"]]
    numbers.T.reset_index().to_parquet(tmp_path / "data.parquet")
    assert_same(read_table(tmp_path / "data.parquet", transpose=True), numbers)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a,b,a\n1,2,3\n", "repeated column names: 'a'"),
        ("a,,c\n1,2,3\n4,5,6\n", "no name"),
        ("a,b,c\n1,2,3\n4,5\n7,8,9\n1,2,3\n", "line 3"),
        ("a,b,c\n1,2,3\n4,5,6,7\n7,8,9\n", "line 3"),
        ("a,b,c\n1,2,3,4\n4,5,6\n7,8,9\n", "line 2"),
        ("a\tb\n1,234\t2\n5,678\t3\n", "decimals or thousands"),
        ('a,b\n"1,234.5",2.5\n"5,678.5",3.5\n', "column 'a'"),
        ("a,b\n12%,2\n13%,3\n", "'12%'"),
        ("id,b\nx,2\ny,3\nTotal,5\n", "summary"),
    ],
)
def test_refusals_name_the_cause(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(text))


def test_the_ways_on_that_refusals_name(saved):
    assert read_table(saved("a\tb\n1,234\t2\n5,678\t3\n"), decimal=",").a.tolist() == [1.234, 5.678]
    assert list(read_table(saved("a,b\n12%,2\n13%,3\n"), exclude=["a"])) == ["b"]
    for encoding in ("utf-16", "cp1253"):
        with pytest.raises(InputError, match="encoding="):
            read_table(saved(CSV, encoding=encoding))
        assert_same(read_table(saved(CSV, encoding=encoding), encoding=encoding), CLEAN)


def test_workbooks(tmp_path):
    path, table = tmp_path / "data.xlsx", CLEAN.round(12)
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me": ["Collected in spring"]}).to_excel(book, sheet_name="notes", index=False)
        table.to_excel(book, sheet_name="spring", index=False, startrow=3, startcol=1, na_rep="NA")
        book.sheets["spring"]["A1"] = "A title"
    assert_same(read_table(path), table)
    with pd.ExcelWriter(path, mode="a") as book:
        table[:5].to_excel(book, sheet_name="autumn", index=False)
    with pytest.raises(InputError, match="'spring', 'autumn'"):
        read_table(path)
    assert_same(read_table(path, part="autumn"), table[:5])


def test_parquet_and_the_message_without_its_library(tmp_path, monkeypatch):
    CLEAN.to_parquet(tmp_path / "data.parquet")
    assert_same(read_table(tmp_path / "data.parquet"), CLEAN)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"clusterinf\[parquet\]"):
        read_table(tmp_path / "data.parquet")


def write_plink(path, counts, phenotype):
    n, p = counts.shape
    properties = {"iid": [f"s{row}" for row in range(n)], "sid": ["."] + [f"rs{column}" for column in range(1, p)]}
    properties |= {"chromosome": np.where(np.arange(p) < p // 2, "1", "X"), "bp_position": 100 * np.arange(1, p + 1)}
    to_bed(path, counts, {**properties, "pheno": [str(value) for value in phenotype]})
    return path


def test_plink(tmp_path, saved):
    counts = np.random.default_rng(1).integers(3, size=(6, 4), dtype=np.int8)
    path = write_plink(tmp_path / "snps.bed", counts, [1, 2, 0, -9, 1, 2])
    data, _ = Study(path, "phenotype").load()
    assert data["X"].to_numpy().dtype == np.int8 and np.array_equal(data["X"], counts)
    np.testing.assert_array_equal(data["y"].phenotype.astype(float), [1, 2, np.nan, np.nan, 1, 2])
    assert data["blocks"].to_dict() == {"1:100": "1", "rs1": "1", "rs2": "X", "rs3": "X"}
    assert data["positions"].tolist() == [100, 200, 300, 400]

    phenotypes = saved("FID IID height\n0 s1 170\n0 s0 -9\n0 s5 180\n", "pheno.txt")
    data, _ = Study(path, "height", phenotypes=phenotypes).load()
    assert data["y"].height.dropna().to_dict() == {"s1": 170, "s5": 180}

    gappy = np.where(np.eye(6, 4), np.nan, counts)
    np.testing.assert_array_equal(read_table(write_plink(path, gappy, [0] * 6)), gappy)
    path.with_suffix(".fam").unlink()
    with pytest.raises(InputError, match=r"snps\.fam"):
        read_table(path)


@pytest.mark.parametrize("row_numbers", [False, True])
def test_phenotypes_are_joined_by_name(saved, row_numbers):
    genes = saved(CLEAN[["sample", "βήτα"]].to_csv(index=row_numbers))
    shuffled = pd.concat([CLEAN[:0:-1], CLEAN[:1].assign(sample="stranger")], ignore_index=True)
    phenotypes = saved(shuffled[["sample", "y", "receptor"]].to_csv(index=row_numbers), "pheno.csv")
    data, notes = Study(genes, "y", covariates=["receptor"], phenotypes=phenotypes).load()
    assert list(data["X"]) == ["βήτα"]
    np.testing.assert_array_equal(data["y"].y, np.r_[np.nan, CLEAN.y[1:]])
    assert "'patient 0'" in notes[0] and "'stranger'" in notes[1]


@pytest.mark.parametrize(
    ("genes", "phenotypes", "message"),
    [
        ("id,g\na,1\nb,2\n", "id,y\nc,1\nd,2\n", "no sample name in common"),
        (",g\n1,5\n2,7\n", ",y\n1,1\n2,4\n", "row numbers"),
        ("id,g\na,1\nb,2\n", "id,y\na,1\na,2\n", "more than one row for 'a'"),
        ("f,g\n1,1\n2,2\n", "id,y\na,1\nb,2\n", "no sample names"),
    ],
)
def test_phenotypes_that_cannot_be_joined(saved, genes, phenotypes, message):
    with pytest.raises(InputError, match=message):
        Study(saved(genes), "y", phenotypes=saved(phenotypes, "pheno.csv")).load()


def test_a_map_of_variables(saved):
    places = saved("name;Chr;Pos\nb;2;10\na;1;30\n", "map.csv")
    data, _ = Study(saved("y,a,b\n1,2,3\n4,5,6\n"), "y", map=places).load()
    assert (data["blocks"].to_dict(), data["positions"].to_dict()) == ({"b": 2, "a": 1}, {"b": 10, "a": 30})


@pytest.mark.parametrize(("sep", "decimal"), [(",", "."), (";", ","), ("\t", ","), (" ", "."), (" ", ",")])
def test_wide_tables(saved, sep, decimal):
    table = pd.DataFrame(np.random.default_rng(3).standard_normal((4, 8000))).add_prefix("g")
    assert np.array_equal(read_table(saved(table.to_csv(sep=sep, decimal=decimal))), table)


def test_a_late_gap_or_decimal_in_whole_numbers(saved):
    table = read_table(saved("a;b\n" + "1;2\n" * 100 + "?;2,5\n"))
    np.testing.assert_array_equal(table.iloc[-1], [np.nan, 2.5])


def test_true_and_false_in_any_column(saved):
    assert read_table(saved("a,b,c\nTRUE,TRUE,1\nFALSE,FALSE,2\n")).astype(int).to_numpy().tolist() == [
        [1, 1, 1],
        [0, 0, 2],
    ]
