"""The sparse model that fits all rows best: where narrowing starts from."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from clusterinf.arrays import Floats, Ints
from clusterinf.inference.pool import Pool
from clusterinf.lasso.projection import COLLINEAR
from clusterinf.lasso.selection import Scores, select_features
from clusterinf.trees.features import TIGHT_CORRELATION, Features

ENTRY_LEVEL = 0.05  # a member must pass Bonferroni's rule at this level
CLUSTER_COST = 3.0  # deviance by which a cluster's mean must beat the best single variable
LOOK_AHEAD = 4  # effects can hide each other, so the search goes on for this many steps without a gain
SCREENINGS = 4
MOST_EFFECTS = 60
TEMPERATURE = 6.0  # flattens the likelihood of substitutes, so that their average follows the noise only a little


class Moves(NamedTuple):
    """The residual sum of squares of a model, and of each model one move away."""

    rss: float
    added: Floats  # per candidate
    dropped: Floats  # per member
    swapped: Floats  # members x candidates


def find_effects(features: Features, scores: Scores, q: int) -> tuple[Ints, Pool]:
    """The places of the effects in a pool that also holds their neighbours."""
    n = len(scores.residual)
    start = select_features(features, scores, np.ones((1, n), bool), q)[0].features
    pool = Pool.near(features, scores.residual[None]).including(features, start)
    effects: Ints = np.empty(0, np.intp)
    for _ in range(SCREENINGS):
        search = Search(pool, scores, features.predictors.n_columns)
        previous = effects
        effects = search.best((effects if len(effects) else np.flatnonzero(np.isin(pool.features, start))).tolist())
        if len(pool.features) == len(features) or np.array_equal(effects, previous):
            break
        pool = pool.widened(features, np.vstack([search.residual(effects), pool.values[effects]]))
    return effects, pool


class Search:
    """Stepwise search with swaps for the least n log RSS plus a cost for each member."""

    def __init__(self, pool: Pool, scores: Scores, p: int) -> None:
        k, self.n = scores.adjusters.shape
        self.values = pool.values - (pool.values @ scores.adjusters.T / self.n) @ scores.adjusters
        self.y = scores.residual
        self.pool = pool
        self.lengths, self.with_y = np.einsum("ij,ij->i", self.values, self.values), self.values @ self.y
        self.products = cache(lambda place: self.values @ self.values[place])
        self.surcharge = np.exp(CLUSTER_COST / self.n * (pool.stop - pool.start > 1))
        free = _independent_rows(scores) - k
        df = free - np.arange(1, min(MOST_EFFECTS, free // 3) + 1)
        self.size_cost = np.cumprod([1, *(1 + stdtrit(df, ENTRY_LEVEL / (2 * p)) ** 2 / df)])
        self.most = len(df)

    def best(self, start: list[int]) -> Ints:
        self.champion: tuple[float, list[int]] = (float(self.y @ self.y), [])
        self._descend(start[: self.most])
        while True:
            record = self.champion
            self._descend(self._ascend(record[1]))
            if self.champion is record:
                return np.array(sorted(record[1]), np.intp)

    def substitutes(self, model: Ints) -> Floats:
        """For each member, signed weights on itself and on the close variables that would fit nearly as well."""
        moves, correlations = self._moves(model.tolist()), self.pool.correlations[model]
        close = (np.abs(correlations) > TIGHT_CORRELATION) & (self.pool.stop - self.pool.start == 1)
        weights = (
            np.minimum(moves.rss / moves.swapped, 1) ** (self.n / (2 * TEMPERATURE)) * np.sign(correlations) * close
        )
        weights[np.arange(len(model)), model] = 1
        return weights

    def residual(self, model: Ints) -> Floats:
        return self.y - np.linalg.lstsq(self.values[model].T, self.y)[0] @ self.values[model]

    def _ascend(self, model: list[int]) -> list[int]:
        while True:
            model, moves = self._settle(model)
            best = int(np.argmin(moves.added * self.surcharge))
            if len(model) >= min(self.most, len(self.champion[1]) + LOOK_AHEAD) or moves.added[best] >= moves.rss:
                return model
            model = [*model, best]

    def _descend(self, model: list[int]) -> None:
        while model:
            model, moves = self._settle(model)
            weakest = int(np.argmin(moves.dropped / self.surcharge[model]))
            model = model[:weakest] + model[weakest + 1 :]

    def _settle(self, model: list[int]) -> tuple[list[int], Moves]:
        """Swap members while that helps, and remember the best model seen."""
        moves = self._moves(model)
        for _ in range(2 * len(model)):
            costs = moves.swapped * self.surcharge / self.surcharge[model, None]
            member, candidate = divmod(int(costs.argmin()), len(self.values))
            if costs[member, candidate] >= moves.rss * (1 - 1e-6):
                break
            model = [*model[:member], candidate, *model[member + 1 :]]
            moves = self._moves(model)
        cost = moves.rss * self.size_cost[len(model)] * self.surcharge[model].prod()
        if cost < self.champion[0] * (1 - 1e-6):
            self.champion = cost, model
        return model, moves

    def _moves(self, model: list[int]) -> Moves:
        shared = np.array([self.products(place) for place in model]).reshape(len(model), len(self.values))
        inverse = np.linalg.inv(shared[:, model] + 1e-13 * self.n * np.eye(len(model)))
        coef, loadings, precision = inverse @ self.with_y[model], inverse @ shared, np.diag(inverse)
        exact = COLLINEAR * self.n  # a fit this close leaves only rounding error
        rss = max(float(self.y @ self.y - coef @ self.with_y[model]), exact)
        lengths, with_y = self.lengths - np.einsum("ij,ij->j", shared, loadings), self.with_y - coef @ shared
        dropped = rss + coef**2 / precision
        regained = loadings / precision[:, None]
        swap_gains = _gain(with_y + regained * coef[:, None], lengths + regained * loadings, exact)
        added = np.maximum(rss - _gain(with_y, lengths, exact), exact)
        return Moves(rss, added, dropped, np.maximum(dropped[:, None] - swap_gains, exact))


def _independent_rows(scores: Scores) -> int:
    """How many independent rows the data are worth, for a predictor that is constant within subjects."""
    n = len(scores.residual)
    if not len(scores.groups):
        return n
    sums = np.bincount(scores.groups, scores.residual)
    return max(round(n / max(sums @ sums / n, 1)), len(sums))


def _gain(products: Floats, lengths: Floats, negligible: float) -> Floats:
    return products**2 / np.where(lengths > negligible, lengths, np.inf)
