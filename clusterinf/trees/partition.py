"""A user's clusters, in any of their usual spellings, as arrays of column positions."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from clusterinf.arrays import Ints
from clusterinf.errors import InputError, listed
from clusterinf.inputs.predictors import Columns
from clusterinf.trees.annotations import check_one_per_variable, per_column


def read_clusters(given: Any, columns: Columns, allow_overlap: bool = False) -> list[Ints]:
    """The sorted column positions of each cluster. See `read_named_clusters`."""
    return list(read_named_clusters(given, columns, allow_overlap).values())


def read_named_clusters(given: Any, columns: Columns, allow_overlap: bool = False) -> dict[Hashable, Ints]:
    """Clusters by name, from a label for each variable, or from a list or dict of lists of members.

    Labels give clusters in order of first appearance, and a missing label leaves its variable out. Members are
    variables' names or, failing that, their positions from 0. The clusters of a list are named 0, 1, ...
    """
    if not is_list_like(given) or isinstance(given, pd.DataFrame):
        raise InputError(
            f"clusters must be a label for each variable, or lists of variables, not {type(given).__name__}."
        )
    named = isinstance(given, Mapping | pd.Series)
    entries = list(given.items() if named else enumerate(given))
    if not entries:
        raise InputError("clusters is empty.")
    if not any(is_list_like(entry) for _, entry in entries):
        return _from_labels(given if named else [label for _, label in entries], columns)
    lists = {name: list(entry) if is_list_like(entry) else [entry] for name, entry in entries}
    if len(lists) < len(entries):
        raise InputError("Two clusters have the same name.")
    clusters = _from_members(lists, columns)
    shared = _times_covered(list(clusters.values()), columns) > 1
    if shared.any() and not allow_overlap:
        names = columns.labels[np.unique(columns.variable[shared])]
        raise InputError(f"The clusters must not overlap, but more than one holds {listed(names)}.")
    return clusters


def with_singletons(clusters: Sequence[Ints], columns: Columns) -> list[Ints]:
    """The clusters, then one more for each variable that they leave out."""
    return [*clusters, *left_out(clusters, columns).values()]


def left_out(clusters: Sequence[Ints], columns: Columns) -> dict[Hashable, Ints]:
    """The columns of each variable that is in no cluster, under the variable's name."""
    free = np.flatnonzero(_times_covered(clusters, columns) == 0)
    variables, codes = np.unique(columns.variable[free], return_inverse=True)
    return {name: free[members] for name, members in zip(columns.labels[variables], members_of(codes), strict=True)}


def members_of(codes: Ints) -> list[Ints]:
    """The positions that hold each of the codes 0, 1, ..., such as those of `Tree.cut`. Negative codes are skipped."""
    order = np.argsort(codes, kind="stable")
    ends = np.cumsum(np.bincount(np.maximum(codes, -1) + 1, minlength=1))
    return [order[start:stop] for start, stop in pairwise(ends.tolist())]


def _from_labels(given: Any, columns: Columns) -> dict[Hashable, Ints]:
    codes, names = pd.factorize(per_column(given, columns, "clusters"))
    if not len(names):
        raise InputError("Every label in clusters is missing.")
    check_one_per_variable(codes, columns, "clusters")
    return dict(zip(names.tolist(), members_of(codes), strict=True))


def _from_members(lists: dict[Hashable, list[Any]], columns: Columns) -> dict[Hashable, Ints]:
    empty = [name for name, members in lists.items() if not members]
    if empty:
        raise InputError(f"These clusters have no members: {listed(empty)}.")
    variables = _find_variables([member for members in lists.values() for member in members], columns)
    columns_of = members_of(columns.variable)
    parts = np.split(variables, np.cumsum([len(members) for members in lists.values()])[:-1])
    return {
        name: np.concatenate([columns_of[variable] for variable in np.unique(part)])
        for name, part in zip(lists, parts, strict=True)
    }


def _find_variables(members: list[Any], columns: Columns) -> Ints:
    """One reading for all the members, so that a number is never a name here and a position there."""
    if any(isinstance(member, bool | np.bool_) or not isinstance(member, Hashable) for member in members):
        raise InputError("A cluster must be a flat list of names or positions, not a mask or a list of lists.")
    variable_of = dict(zip(columns.names, columns.variable.tolist(), strict=True))
    variable_of.update({label: position for position, label in enumerate(columns.labels)})
    unknown = [member for member in members if member not in variable_of]
    if not unknown:
        return np.array([variable_of[member] for member in members])
    p = len(columns.labels)
    positions = set(range(p))
    if positions.issuperset(members):
        return np.array(members, np.intp)
    strangers = [member for member in unknown if member not in positions] or unknown
    raise InputError(
        f"clusters holds {listed(strangers)}, which X lacks. "
        f"Give all members by name, or all by position from 0 to {p - 1}."
    )


def _times_covered(clusters: Sequence[Ints], columns: Columns) -> Ints:
    return np.bincount(np.concatenate([np.empty(0, np.intp), *clusters]), minlength=len(columns.names))
