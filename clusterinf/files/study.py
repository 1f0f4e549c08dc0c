"""Files and the roles of their columns become the arguments of a procedure."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clusterinf.errors import InputError, listed
from clusterinf.files.cells import as_name, check_number_formats, holds_names
from clusterinf.files.plink import MISSING_PHENOTYPE, read_samples, read_variants
from clusterinf.files.reader import find_column, find_columns, read_all_columns, reading

MAP_HEADERS = {"block": ("block", "chromosome", "chrom", "chr"), "position": ("position", "pos", "bp")}


@dataclass(frozen=True)
class Study:
    """Where the data are, and which column plays which role. Every other column of `file` is a predictor."""

    file: Path
    response: str
    event: str | None = None
    offset: str | None = None
    groups: str | None = None
    studies: str | None = None
    covariates: Sequence[str] = ()
    exclude: Sequence[str] = ()
    phenotypes: Path | None = None
    map: Path | None = None
    transpose: bool = False
    part: str | None = None
    decimal: str | None = None
    encoding: str | None = None

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.file, self.phenotypes, self.map) if path is not None]

    @property
    def is_plink(self) -> bool:
        return self.file.suffix.lower() == ".bed"

    def load(self) -> tuple[dict[str, Any], list[str]]:
        """Keyword arguments for a procedure, and notes for the user."""
        table = read_all_columns(self.file, self.transpose, self.part, self.decimal, self.encoding)
        table, about_samples, notes = self._with_phenotypes(table)
        columns = about_samples.columns.append(table.columns).unique()
        where = " or ".join(path.name for path in (self.file, self.phenotypes) if path is not None)
        if self.response not in columns and (
            table.index.isin([self.response]).any() or self.response in set(table.iloc[:, 0])
        ):
            change = "Leave out" if self.transpose else "Add"
            raise InputError(f"{self.response!r} names a row of {self.file.name}, not a column. {change} --transpose.")
        single = {role: getattr(self, role) for role in ("response", "event", "offset", "groups", "studies")}
        roles = {role: [find_column(name, columns, where)] for role, name in single.items() if name is not None}
        if covariates := find_columns(self.covariates, columns, where):
            roles["covariates"] = covariates
        roles["y"] = roles.pop("response") + roles.pop("event", [])
        used, excluded = (
            [name for names in roles.values() for name in names],
            find_columns(self.exclude, columns, where),
        )
        if repeated := [name for name in roles["y"] if (used + excluded).count(name) > 1]:
            raise InputError(f"Column {repeated[0]!r} is the response, so it cannot have another role or be excluded.")

        given = pd.DataFrame({name: (about_samples if name in about_samples else table)[name] for name in used})
        if self.is_plink and (gaps := (given == MISSING_PHENOTYPE)).any(axis=None):
            given = given.mask(gaps)
            notes.append(f"As in PLINK, {MISSING_PHENOTYPE} is a missing value in {listed(given.columns[gaps.any()])}.")
        if given[self.response].dtype.kind == "f" and set(given[self.response].dropna()) <= {-1, 0, 1, 2}:
            given[self.response] = given[self.response].astype("Int64")  # so that a class is called 1, not 1.0
        unwanted = table.columns.intersection(used + excluded)
        X = table.drop(columns=unwanted) if len(unwanted) else table
        with reading(self.file):
            check_number_formats(X)
        with reading(self.phenotypes or self.file):
            check_number_formats(given)
        return {"X": X, **{role: given[names] for role, names in roles.items()}, **self._layout()}, notes

    def _with_phenotypes(self, table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
        """The table without its sample names; and what other files say about its samples, row for row."""
        known, notes = table.iloc[:, :0], []
        if self.is_plink:
            with reading(self.file):
                known = read_samples(self.file)
        if self.phenotypes is not None:
            phenotypes = read_all_columns(self.phenotypes, False, None, self.decimal, self.encoding)
            own, other = _matching_names(table, phenotypes, self.file.name, self.phenotypes.name)
            for names, rest, path in ((own, other, self.file), (other, own, self.phenotypes)):
                if len(lost := names[~names.isin(rest)]):
                    notes.append(f"{len(lost)} sample(s) only in {path.name} are left out: {listed(lost)}.")
            # Samples without a phenotype get no response, which drops them with no copy of the predictors.
            joined = phenotypes.set_axis(other).reindex(own).set_axis(table.index)
            if own.name in table.columns:
                known, table = table[[own.name]], table.drop(columns=own.name)
            known = known.assign(**dict(joined.items()))
        return table, known, notes

    def _layout(self) -> dict[str, pd.Series]:
        """Blocks and positions by variable name."""
        path = self.map or (self.file.with_suffix(".bim") if self.is_plink else None)
        if path is None:
            return {}
        if path.suffix.lower() in (".bim", ".map"):
            with reading(path):
                places = read_variants(path)
        else:
            places = read_all_columns(path, False, None, self.decimal, self.encoding)
            if isinstance(places.index, pd.RangeIndex) or _counts_rows(places.index):
                places = places.set_axis(places.iloc[:, 0].map(as_name)).iloc[:, 1:]
        found = {
            f"{role}s": places[name]
            for role, headers in MAP_HEADERS.items()
            for name in places.columns
            if name.lower() in headers
        }
        if not found:
            raise InputError(
                f"{path.name} needs the variables' names first, then a column 'block', 'position' or both."
            )
        return found


def _matching_names(table: pd.DataFrame, other: pd.DataFrame, name: str, other_name: str) -> tuple[pd.Index, pd.Index]:
    """The sample names of each table: of all that could be, the pair with most names in common."""
    candidates = _possible_names(table, name), _possible_names(other, other_name)

    def merit(pair: tuple[pd.Index, pd.Index]) -> tuple[bool, int, bool, int]:
        counters = sum(map(_counts_rows, pair))
        shared = len(pair[0].intersection(pair[1])) if counters < 2 else 0  # row numbers would pair by position
        return shared > 0, -counters, pair[1].is_unique, shared

    own, theirs = max(product(*candidates), key=merit)
    if not merit((own, theirs))[0]:
        raise InputError(
            f"{name} and {other_name} have no sample name in common, row numbers aside: the first has "
            f"{listed(own, 3)}; the second has {listed(theirs, 3)}."
        )
    if theirs.has_duplicates:
        raise InputError(f"{other_name} has more than one row for {listed(theirs[theirs.duplicated()].unique())}.")
    return own, theirs


def _possible_names(table: pd.DataFrame, file_name: str) -> list[pd.Index]:
    first_is_text = table.dtypes.iloc[0].kind == "O"
    named = [
        name for position, name in enumerate(table) if holds_names(position, name) or (first_is_text and not position)
    ]
    found = [pd.Index(table[name].map(as_name), name=name) for name in named]
    if not isinstance(table.index, pd.RangeIndex):
        found.append(pd.Index(map(as_name, table.index), name=None))
    if not found:
        raise InputError(f"{file_name} has no sample names. Put them in a column called 'sample' or 'id'.")
    return found


def _counts_rows(names: pd.Index) -> bool:
    """Whether these are the unnamed row numbers that R and pandas write."""
    counter = np.arange(len(names) + 1).astype(str)
    return names.name is None and any(np.array_equal(names, numbers) for numbers in (counter[:-1], counter[1:]))
