"""The linkage of one block: exact where its distance matrix is affordable, else in two stages."""

from math import isqrt

import numpy as np

from clusterinf.arrays import Floats, Ints
from clusterinf.trees.distances import Distances
from clusterinf.trees.linkage import CENTROID, COMPLETE, MEDIAN, SINGLE, WARD, agglomerate
from clusterinf.trees.merges import Merges
from clusterinf.trees.partition import members_of
from clusterinf.trees.pieces import consecutive_pieces, correlated_pieces

ALWAYS_EXACT = 2048
EXACT_PAIRS = 10_000**2  # shared by the blocks in proportion to their sizes, as is WIDEST_PIECE
NARROWEST_PIECE, WIDEST_PIECE = 512, 5000
SAMPLE_PER_SUBTREE = 4


def link_block(distances: Distances, columns: Ints, rule: int, adjacent: bool) -> Merges:
    size, p = len(columns), distances.predictors.n_columns
    if size <= ALWAYS_EXACT or (size * p <= EXACT_PAIRS and not adjacent):
        merges = agglomerate(distances.among(columns), rule, adjacent).renamed(columns)
        return merges.monotone() if adjacent else merges
    width = max(NARROWEST_PIECE, 2 * isqrt(size) if adjacent else WIDEST_PIECE * size // p)
    return link_in_two_stages(distances, columns, rule, adjacent, width)


def link_in_two_stages(distances: Distances, columns: Ints, rule: int, adjacent: bool, width: int) -> Merges:
    """Link within pieces of `width` columns, keep the lowest merges until `width` subtrees remain, and link those."""
    predictors = distances.predictors
    pieces = (consecutive_pieces if adjacent else correlated_pieces)(predictors, columns, width)
    within = Merges.chain(agglomerate(distances.among(piece), rule, adjacent).renamed(piece) for piece in pieces)
    place = np.zeros(predictors.n_columns, np.intp)
    place[columns] = np.arange(len(columns))
    within = within.renamed(place).lowest_first()
    lower = within.take(np.arange(len(within.heights)) < max(len(columns) - width, (within.heights < 0).sum()))
    names, subtree = np.unique(lower.cluster_of(len(columns)), return_inverse=True)
    between = _between_subtrees(distances, [columns[members] for members in members_of(subtree)], rule)
    upper = agglomerate(between, rule, adjacent, np.bincount(subtree)).renamed(names)
    return Merges.chain([lower, upper]).monotone().renamed(columns)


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
