"""Distances between standardised columns. Each is a function of their correlation, so a matrix product gives it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterinf.arrays import Floats, Ints
from clusterinf.errors import InputError, check_choice
from clusterinf.inputs.predictors import Predictors
from clusterinf.trees.merges import INSEPARABLE

Transform = Callable[[Floats], Floats]

DISTANCES = ("correlation", "squared_correlation", "euclidean")
KERNELS: dict[str, Transform] = {
    "gaussian": lambda r: np.exp(2 * (r * r - 1)),  # exp(-|uu' - vv'|^2) for unit columns, so blind to their signs
    "quadratic": np.square,
    "linear": np.positive,
}
# A correlation this close to 1 is that of a copy, up to rounding.
COPY_TOLERANCE = 1e-12
HELD_CELLS = 2**24
CACHE_TILE, WIDEST_TILE = 256, 2048


def named_distance(name: str, n_rows: int) -> Transform:
    transforms: dict[str, Transform] = {
        "correlation": lambda r: 1 - np.abs(r),
        "squared_correlation": lambda r: 1 - r * r,
        "euclidean": lambda r: np.sqrt(2 * n_rows * (1 - r)),
    }
    return transforms[name]


def kernel_distance(kernel: Any) -> Transform:
    """The distance in the feature space of a kernel, given by name or as a function of the correlation."""
    function = kernel if callable(kernel) else KERNELS[check_choice("kernel", kernel, KERNELS)]
    grid = np.linspace(-1, 1, 201)
    rule = "kernel must map an array of correlations, entry by entry, to finite similarities that are largest at 1."
    try:
        values = np.asarray(function(grid), float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{rule} {error}") from error
    if values.shape != grid.shape or not np.isfinite(values).all() or not values.min() < values.max() <= values[-1]:
        raise InputError(rule)
    return lambda r: np.sqrt(2 * np.maximum(values[-1] - function(r), 0))


@dataclass(frozen=True, eq=False)
class Distances:
    predictors: Predictors
    transform: Transform
    squared: bool = False
    resamples: Ints | None = None  # the rows of each bootstrap sample to average over
    guide: Floats | None = None  # each column's correlation with the response, times the root of its weight

    def among(self, columns: Ints) -> Floats:
        """The square matrix for `columns`, in which the indicator columns of a variable are inseparable."""
        matrix = np.empty((len(columns), len(columns)))
        for rows, others, tile in self.tiles(columns):
            matrix[rows, others] = tile
            matrix[others, rows] = tile.T
        variable = self.predictors.columns.variable[columns]
        codes, counts = np.unique(variable, return_counts=True)
        for categorical in codes[counts > 1]:
            indicators = np.flatnonzero(variable == categorical)
            matrix[np.ix_(indicators, indicators)] = INSEPARABLE
        return matrix

    def tiles(self, columns: Ints) -> Iterator[tuple[slice, slice, Floats]]:
        """The tiles on and above the diagonal of the matrix for `columns`."""
        n = self.predictors.n_rows
        held = self.predictors.values(columns) if n * len(columns) <= HELD_CELLS else None
        # Columns that are read again for each tile need wide tiles; those in memory, tiles that fit the cache.
        width = int(np.clip(HELD_CELLS // n, 1, WIDEST_TILE)) if held is None else CACHE_TILE
        parts = [slice(start, start + width) for start in range(0, len(columns), width)]

        def values(part: slice) -> Floats:
            return self.predictors.values(columns[part]) if held is None else held[part]

        for first, rows in enumerate(parts):
            left = values(rows)
            for others in parts[first:]:
                right = left if others is rows else values(others)
                yield rows, others, self._between(left, right, columns[rows], columns[others])

    def _between(self, left: Floats, right: Floats, left_columns: Ints, right_columns: Ints) -> Floats:
        r = _correlations(left, right)
        tile = self.transform(r)
        if self.resamples is not None:
            total = sum(
                self.transform(_correlations(_redraw(left, rows), _redraw(right, rows))) for rows in self.resamples
            )
            # Copies stay at 0 although some resamples may find them constant.
            tile = np.where(tile > 0, total / len(self.resamples), 0)
        if self.guide is not None:
            tile += _lost_by_averaging(r, self.guide[left_columns], self.guide[right_columns])
        return tile * tile if self.squared else tile


def _correlations(left: Floats, right: Floats) -> Floats:
    r = left @ right.T
    r *= 1 / left.shape[1]
    if max(r.max(), -r.min()) > 1 - COPY_TOLERANCE:
        np.rint(r, out=r, where=np.abs(r) > 1 - COPY_TOLERANCE)
    return r


def _redraw(values: Floats, rows: Ints) -> Floats:
    drawn = values.take(rows, axis=1)
    drawn -= drawn.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.einsum("ij,ij->i", drawn, drawn) / len(rows))
    drawn /= np.where(spread > COPY_TOLERANCE, spread, np.inf)[:, None]
    return drawn


def _lost_by_averaging(r: Floats, left_guide: Floats, right_guide: Floats) -> Floats:
    """The response's R^2 on the signed difference of two columns, which is what their signed mean cannot explain."""
    difference = left_guide[:, None] - np.where(r < 0, -right_guide, right_guide)
    variance = 2 * (1 - np.abs(r))
    return np.divide(difference**2, variance, out=np.zeros_like(r), where=variance > 0)
