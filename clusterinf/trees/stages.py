"""The linkage of one block: exact where its distance matrix is affordable, else in stages."""

from math import isqrt

import numpy as np

from clusterinf.arrays import Floats, Ints
from clusterinf.trees.distances import Distances
from clusterinf.trees.linkage import CENTROID, COMPLETE, MEDIAN, SINGLE, WARD, agglomerate
from clusterinf.trees.merges import Merges
from clusterinf.trees.partition import members_of
from clusterinf.trees.pieces import consecutive_pieces, correlated_pieces

ALWAYS_EXACT = 2048
# These three hold for a single block. Several blocks share the effort, in proportion to their sizes.
EXACT_PAIRS = 10_000**2
WIDEST_PIECE = 5000
SHRINK = 2.2
NARROWEST_PIECE = 512
SAMPLE_PER_SUBTREE = 4


def link_block(distances: Distances, columns: Ints, rule: int, adjacent: bool) -> Merges:
    size, p = len(columns), distances.predictors.n_columns
    if size <= ALWAYS_EXACT or (size * p <= EXACT_PAIRS and not adjacent):
        merges = agglomerate(distances.among(columns), rule, adjacent)
        return (merges.monotone() if adjacent else merges).renamed(columns)
    if adjacent:
        return link_in_stages(distances, columns, rule, True, max(NARROWEST_PIECE, 2 * isqrt(size)), np.inf)
    width = max(NARROWEST_PIECE, WIDEST_PIECE * size // p)
    return link_in_stages(distances, columns, rule, False, width, SHRINK * p / size)


def link_in_stages(distances: Distances, columns: Ints, rule: int, adjacent: bool, width: int, shrink: float) -> Merges:
    """Each stage links the subtrees so far within pieces of `width`, and keeps the lowest of all those merges.

    It keeps enough to divide the number of subtrees by `shrink`, or to leave one piece for the last stage.
    """
    predictors, size = distances.predictors, len(columns)
    place = np.zeros(predictors.n_columns, np.intp)
    place[columns] = np.arange(size)
    divide = consecutive_pieces if adjacent else correlated_pieces
    done = Merges.chain([])

    def link(piece: Ints, subtree_of: Ints, members: list[Ints] | None) -> Merges:
        if members is None:
            return agglomerate(distances.among(piece), rule, adjacent).renamed(place[piece])
        subtrees = [columns[members[subtree]] for subtree in subtree_of[place[piece]]]
        sizes = np.array([len(subtree) for subtree in subtrees])
        return agglomerate(_between_subtrees(distances, subtrees, rule), rule, adjacent, sizes).renamed(place[piece])

    while (count := size - len(done.heights)) > 1:
        names, subtree_of = np.unique(done.cluster_of(size), return_inverse=True)
        members = members_of(subtree_of) if count < size else None
        # A subtree goes into a piece by the column that names it.
        pieces = divide(predictors, columns[names], width) if count > width else [columns[names]]
        merges = Merges.chain(link(piece, subtree_of, members) for piece in pieces).lowest_first()
        if len(pieces) > 1:
            kept = max(count - max(width, int(count / shrink)), (merges.heights < 0).sum())
            merges = Merges(merges.pairs[:kept], merges.heights[:kept])
        done = Merges.chain([done, merges])
    return done.monotone().renamed(columns)


def _between_subtrees(distances: Distances, subtrees: list[Ints], rule: int) -> Floats:
    """The linkage's distance between subtrees, from all members of the small ones and a sample of the large ones."""
    sizes = np.array([len(members) for members in subtrees])
    counts = _sample_sizes(sizes)
    sample = [members[np.arange(k) * len(members) // k] for members, k in zip(subtrees, counts, strict=True)]
    owner = np.repeat(np.arange(len(sizes)), counts)
    reduction, start = {SINGLE: (np.minimum, np.inf), COMPLETE: (np.maximum, 0.0)}.get(rule, (np.add, 0.0))
    between = np.full((len(sizes), len(sizes)), start)
    for rows, others, tile in distances.tiles(np.concatenate(sample)):
        (left, left_starts), (right, right_starts) = (np.unique(owner[part], True) for part in (rows, others))
        tile = reduction.reduceat(reduction.reduceat(tile, left_starts, axis=0), right_starts, axis=1)
        above = slice(left[0], left[-1] + 1), slice(right[0], right[-1] + 1)
        between[above] = reduction(between[above], tile)
        if rows != others:
            between[above[::-1]] = reduction(between[above[::-1]], tile.T)
    if rule in (SINGLE, COMPLETE):
        return between
    between /= counts
    between /= counts[:, None]
    if rule in (MEDIAN, CENTROID, WARD):
        # Between centroids: the mean distance across, less half of each mean distance within (Gower 1966).
        scatter = between.diagonal() / 2 * (1 - 1 / sizes) * counts / np.maximum(counts - 1, 1)
        for row, size, own in zip(between, sizes, scatter, strict=True):
            row[:] = np.maximum(row - (own + scatter), 0) * (2 * size * sizes / (size + sizes) if rule == WARD else 1)
    return between


def _sample_sizes(sizes: Ints) -> Ints:
    """The sizes, under the highest cap that keeps their mean within SAMPLE_PER_SUBTREE."""
    larger_than = len(sizes) - np.cumsum(np.bincount(sizes))
    return np.minimum(sizes, np.searchsorted(np.cumsum(larger_than), SAMPLE_PER_SUBTREE * len(sizes), side="right"))
