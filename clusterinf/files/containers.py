"""Files that can hold several tables: Excel workbooks and R's data files."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clusterinf.errors import InputError, listed
from clusterinf.files.cells import as_name, header_row, name_columns, reads_as_number
from clusterinf.files.delimited import HEAD_LINES
from clusterinf.files.extras import import_extra


def read_workbook(path: Path, part: str | None, transpose: bool, decimal: str | None) -> pd.DataFrame:
    import_extra("python_calamine", "excel", "Reading a spreadsheet")
    sheets = pd.read_excel(path, sheet_name=None, engine="calamine", header=None, dtype=object, na_filter=False)
    sheets = {name: sheet for name, sheet in sheets.items() if not sheet.empty}
    with_data = {name: sheet for name, sheet in sheets.items() if _has_numbers(sheet)}  # so not a page of notes
    grid = _choose(with_data if with_data and part is None else sheets, part)
    head = [[as_name(cell) for cell in row] for row in grid.iloc[:HEAD_LINES].to_numpy()]
    start = header_row(head)
    return name_columns(head[start], grid.iloc[start + 1 :], decimal or ".", transpose)


def read_r_data(path: Path, part: str | None) -> pd.DataFrame:
    """A data frame, a matrix, or a list of vectors and matrices with the same rows."""
    rdata = import_extra("rdata", "rdata", "Reading R's data files")
    constructors = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "data.frame": _data_frame,
        "factor": _factor,
        "ordered": _factor,
    }
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Missing constructor")  # a tibble is read as the data frame that it is
        if path.suffix.lower() == ".rds":
            objects = {path.stem: rdata.read_rds(path, constructor_dict=constructors, default_encoding="utf-8")}
        else:
            objects = rdata.read_rda(path, constructor_dict=constructors, default_encoding="utf-8")
    tables = {
        name: value for name, value in objects.items() if isinstance(value, dict) or getattr(value, "ndim", 0) == 2
    }
    table = _choose(tables, part)
    if isinstance(table, pd.DataFrame):
        return table
    return _data_frame(table, {}) if isinstance(table, dict) else _matrix(table, "V")


def _has_numbers(sheet: pd.DataFrame) -> bool:
    return sheet.shape[1] > 1 and any(reads_as_number(as_name(cell)) for cell in sheet.to_numpy().flat)


def _choose(tables: Mapping[str, Any], part: str | None) -> Any:
    if not tables:
        raise InputError("it holds no table")
    if part is None and len(tables) == 1:
        return next(iter(tables.values()))
    if part is None or part not in tables:
        raise InputError(
            f"it holds the table(s) {listed(tables, 12)}. Choose one, as in part={str(next(iter(tables)))!r}"
        )
    return tables[part]


def _data_frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    """A matrix inside one column is spread out, under the names that R prints: NIR.1, NIR.2, ..."""
    if len(attributes.get("names", columns)) != len(columns):
        names = pd.Index(attributes["names"])
        raise InputError(f"it has repeated column names: {listed(names[names.duplicated()].unique())}")
    parts = []
    for name, value in columns.items():
        if isinstance(value, list | dict):
            raise InputError(f"its column {str(name)!r} is a list, not a vector or a matrix")
        if getattr(value, "ndim", 1) == 2:
            spread = value if isinstance(value, pd.DataFrame) else _matrix(value, "")
            parts.append(spread.add_prefix(f"{name}.").reset_index(drop=True))
        else:
            parts.append(pd.Series(_plain(value), name=str(name)))
    if len({len(part) for part in parts}) != 1:
        raise InputError(f"its parts {listed(columns)} do not have the same number of rows")
    frame, row_names = pd.concat(parts, axis=1), np.asarray(attributes.get("row.names", []))
    return frame.set_axis(row_names.tolist()) if row_names.dtype.kind == "U" else frame


def _matrix(value: Any, prefix: str) -> pd.DataFrame:
    """rdata gives a matrix with dimnames as an xarray, and one without as a NumPy array."""
    rows, columns = (value.indexes.get(dim) for dim in value.dims) if hasattr(value, "dims") else (None, None)
    if columns is None:
        columns = [f"{prefix}{number}" for number in range(1, value.shape[1] + 1)]
    return pd.DataFrame(_plain(value), rows, columns).rename_axis(index=None, columns=None)


def _plain(value: Any) -> Any:
    if isinstance(value, pd.Categorical):
        return value
    return value.astype(float).filled(np.nan) if np.ma.is_masked(value) else np.asarray(value)


def _factor(codes: Any, attributes: Mapping[str, Any]) -> pd.Categorical:
    return pd.Categorical.from_codes(np.ma.filled(codes, 0) - 1, attributes["levels"].tolist())
