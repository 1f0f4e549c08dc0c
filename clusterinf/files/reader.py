"""One function that reads a table in any format."""

import codecs
import difflib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from clusterinf.errors import InputError, check_choice, listed
from clusterinf.files.cells import as_name, check_number_formats, read_cells
from clusterinf.files.containers import read_r_data, read_workbook
from clusterinf.files.delimited import read_delimited
from clusterinf.files.extras import import_extra
from clusterinf.files.plink import read_genotypes
from clusterinf.inputs.tables import check_unique_names

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
R_DATA = (".rds", ".rdata", ".rda")
PARQUET = (".parquet", ".pq")


def read_table(
    path: str | os.PathLike[str],
    *,
    transpose: bool = False,
    exclude: Sequence[str] = (),
    part: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A data frame from a delimited text, Excel, Parquet, R or PLINK file, chosen by the ending of its name.

    `transpose` is for a file with a variable in each row and a sample in each column. `exclude` leaves variables
    out. `part` names a sheet or an R object, where there are several. `decimal` is "." or ",", where the numbers
    do not show it. `encoding` is that of a text file that is not UTF-8.
    """
    path = Path(path).expanduser()
    exclude = [exclude] if isinstance(exclude, str) else exclude
    table = read_all_columns(path, transpose, part, decimal, encoding)
    if exclude:
        table = table.drop(columns=find_columns(exclude, table.columns, path.name))
    with reading(path):
        check_number_formats(table)
    return table


def read_all_columns(
    path: Path, transpose: bool, part: str | None, decimal: str | None, encoding: str | None
) -> pd.DataFrame:
    if decimal is not None:
        check_choice("decimal", decimal, [".", ","])
    suffix = path.suffix.lower()
    with reading(path):
        if suffix in WORKBOOKS:
            table = read_workbook(path, part, transpose, decimal)
        elif suffix in (*R_DATA, *PARQUET, ".bed"):
            table = _read_typed(path, part, transpose)
        else:
            codec = codecs.lookup(encoding or "utf-8").name
            table = read_delimited(path, transpose, decimal, "utf-8-sig" if codec == "utf-8" else codec)
        table.columns = pd.Index(
            [name if isinstance(name, str) else as_name(name) for name in table.columns], dtype=str
        )
        check_unique_names(table, "it")
    return table


def _read_typed(path: Path, part: str | None, transpose: bool) -> pd.DataFrame:
    """Formats that store names and types, so that nothing has to be inferred."""
    if path.suffix.lower() in R_DATA:
        table = read_r_data(path, part)
    elif path.suffix.lower() in PARQUET:
        import_extra("pyarrow", "parquet", "Reading Parquet")
        table = pd.read_parquet(path, engine="pyarrow")
    elif transpose:
        raise InputError("a PLINK file has its own layout, and cannot be transposed")
    else:
        table = read_genotypes(path)
    if not transpose:
        return table
    if isinstance(table.index, pd.RangeIndex) and table.dtypes.iloc[0].kind == "O":
        table = table.set_index(table.columns[0])
    return read_cells(table.T.rename_axis(index=None, columns=None))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever goes wrong while a file is read becomes one line that names the file."""
    try:
        if not path.is_file():
            raise InputError("it is not a regular file" if path.exists() else "there is no such file")
        yield
    except UnicodeError as error:
        raise InputError(
            f"Cannot read {path}: it is not text in the expected encoding. Save it as UTF-8, or name its encoding, "
            "such as encoding='cp1252' or encoding='utf-16'."
        ) from error
    except MemoryError:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        cause = (error.strerror if isinstance(error, OSError) else None) or str(error) or type(error).__name__
        raise InputError(f"Cannot read {path}: {' '.join(cause.split()).rstrip('.')}.") from error


def find_columns(wanted: Iterable[str], columns: pd.Index, where: str) -> list[str]:
    """The columns that `wanted` names. An entry that is no column's name may be a list with commas."""
    entries = [[entry] if entry in columns else [name.strip() for name in entry.split(",")] for entry in wanted]
    return list(dict.fromkeys(find_column(name, columns, where) for names in entries for name in names if name))


def find_column(name: str, columns: pd.Index, where: str) -> str:
    if name in columns:
        return name
    spellings: dict[str, Any] = {column.casefold(): column for column in columns}
    nearest = [spellings[match] for match in difflib.get_close_matches(name.casefold(), spellings)]
    hint = f"The nearest names are {listed(nearest)}." if nearest else f"The columns are {listed(columns)}."
    raise InputError(f"There is no column {name!r} in {where}. {hint}")
