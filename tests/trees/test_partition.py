"""Reading a user's clusters."""

import numpy as np
import pandas as pd
import pytest

from clusterinf import InputError
from clusterinf.inputs.predictors import Columns
from clusterinf.trees.partition import read_clusters, read_named_clusters, with_singletons

COLUMNS = Columns(pd.Index(list("agbc")), pd.Index(["a", "g=1", "g=2", "g=3", "b", "c"]), np.array([0, 1, 1, 1, 2, 3]))


def as_lists(clusters):
    return [cluster.tolist() for cluster in clusters]


@pytest.mark.parametrize(
    "given",
    [
        [7, 2, 7, 2],
        np.array(["z", "y", "z", "y"]),
        pd.Categorical(["z", "y", "z", "y"]),
        [0, 1, 1, 1, 0, 1],
        pd.Series([1, 2, 2, 1], list("abcg")).rename({"b": "g", "g": "b"}),
        {"c": "u", "b": "v", "g": "u", "a": "v"},
        [["b", "a"], {"c", "g"}],
        [[2.0, 0.0], [1, 3]],
        np.array([[0, 2], [1, 3]]),
        {"first": ["a", "b", "a"], "second": ["g=2", "c"]},
    ],
)
def test_every_spelling_gives_the_same_clusters(given):
    assert as_lists(read_clusters(given, COLUMNS)) == [[0, 4], [1, 2, 3, 5]]


def test_names_overlap_and_completion():
    named = read_named_clusters({"u": ["a", "b"], "v": "b"}, COLUMNS, allow_overlap=True)
    assert list(named) == ["u", "v"]
    assert as_lists(with_singletons(list(named.values()), COLUMNS)) == [[0, 4], [4], [1, 2, 3], [5]]
    assert as_lists(read_clusters(["k", None, "k", np.nan], COLUMNS)) == [[0, 4]]


def test_numbers_are_names_before_they_are_positions():
    columns = Columns.plain(pd.Index([900, 1, 904]))
    assert as_lists(read_clusters([[904, 1]], columns)) == [[1, 2]]
    assert as_lists(read_clusters([[0, 1]], columns)) == [[0, 1]]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([1, 2], "4 variables, but clusters has 2"),
        ([0, 1, 1, 2, 3, 4], "indicator columns of 'g'"),
        (pd.Series([1, 1, 2, 2], list("abcd")), "no entry for 'g'"),
        ([["a", "b"], ["b"]], "more than one holds 'b'"),
        ([["a", "e"]], "'e', which X lacks"),
        ([[0, 4]], "'4', which X lacks"),
        ([[-1]], "from 0 to 3"),
        ([[True, False, True, False]], "not a mask"),
        ([["a"], []], "no members"),
        ([], "empty"),
        (3, "not int"),
    ],
)
def test_mistakes_are_named(given, message):
    with pytest.raises(InputError, match=message):
        read_clusters(given, COLUMNS)
