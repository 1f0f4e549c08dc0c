"""A Tree as an hclust object, and back. What hclust has no place for travels in further elements of the list."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list

from clusterinf.errors import InputError
from clusterinf.trees.fingerprints import Fingerprints
from clusterinf.trees.tree import Tree
from r_bridge.objects import NULL, RObject
from r_bridge.writing import write, write_text


def write_hclust(tree: Tree) -> RObject:
    p = tree.n_leaves
    children = np.sort(tree.children, axis=1)  # as hclust has them: single variables first, then earlier merges
    order = leaves_list(np.column_stack([children, tree.linkage[:, 2:]])) if p > 1 else np.zeros(1, int)
    numbered = any(tree.labels.equals(pd.RangeIndex(first, first + p)) for first in (0, 1))
    fields = {
        "merge": np.where(children < p, -children - 1, children - p + 1),
        "height": tree.linkage[:, 2],
        "order": order + 1,
        "labels": None if numbered else write_text(tree.labels.to_flat_index()),
        "method": tree.method,
        "dist.method": tree.distance,
    }
    extras = {
        "signs": tree.signs,
        "blocks": tree.blocks,
        "positions": tree.positions,
        "rows_seen": None if tree.rows_seen is None else tree.rows_seen + 1,
        "fingerprints": tree.fingerprints and _write_fingerprints(tree.fingerprints),
        "n_opening": tree.n_opening or None,
        "n_closing": tree.n_closing or None,
    }
    return write(fields | {name: value for name, value in extras.items() if value is not None}).with_class("hclust")


def read_hclust(value: RObject) -> Tree:
    fields = value.fields()

    def array(name: str) -> Any:
        return np.array(fields[name].values) if fields.get(name, NULL).type != "NULL" else None

    def scalar(name: str, default: Any = None) -> Any:
        return next(iter(fields.get(name, NULL).values), default)

    merge, height, labels, seen = map(array, ("merge", "height", "labels", "rows_seen"))
    if merge is None or height is None or len(merge) != 2 * len(height):
        raise InputError("An hclust object needs a matrix `merge` of two columns, and a `height` for each row of it.")
    merge = merge.reshape(2, -1).T
    children = np.where(merge < 0, -merge - 1, merge + len(height))
    tree = Tree.from_linkage(np.column_stack([children, height, np.full(len(height), 2)]), labels)
    return replace(
        tree,
        method=scalar("method"),
        distance=scalar("dist.method"),
        signs=None if "signs" not in fields else array("signs").astype(np.intp),
        blocks=array("blocks"),
        positions=array("positions"),
        rows_seen=None if seen is None else seen.astype(np.intp) - 1,
        fingerprints=_read_fingerprints(fields["fingerprints"]) if "fingerprints" in fields else None,
        n_opening=int(scalar("n_opening", 0)),
        n_closing=int(scalar("n_closing", 0)),
    )


def _write_fingerprints(prints: Fingerprints) -> dict[str, Any]:
    return {"columns": prints.columns + 1, "hashes": prints.hashes.astype("<i8").tobytes(), "names": prints.names}


def _read_fingerprints(value: RObject) -> Fingerprints:
    columns, hashes, names = (value.fields()[name].values for name in ("columns", "hashes", "names"))
    return Fingerprints(columns.astype(np.intp) - 1, hashes.copy().view("<i8"), pd.Index(np.array(names)))
