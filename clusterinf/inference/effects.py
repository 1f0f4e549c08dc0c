"""The sparse model that fits all rows best: where narrowing starts from."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from clusterinf.arrays import Floats, Ints
from clusterinf.inference.background import Background
from clusterinf.inference.pool import Pool
from clusterinf.lasso.projection import COLLINEAR
from clusterinf.lasso.selection import Scores, select_features
from clusterinf.trees.features import TIGHT_CORRELATION, Features

ENTRY_LEVEL = 0.05  # a member must pass Bonferroni's rule at this level
CLUSTER_COST = 3.0  # deviance by which a cluster's mean must beat the best single variable
DIFFUSE_COST = 7.0  # deviance that a diffuse direction must gain: there are only a few to try
LOOK_AHEAD = 4  # effects can hide each other, so the search goes on for this many steps without a gain
IDLE_SHARE = 0.1  # of a member's cost
RIDGE = 1e-13
SCREENINGS = 4
MOST_EFFECTS = 60


class Moves(NamedTuple):
    """The residual sum of squares of a model, and of each model one move away."""

    rss: float
    added: Floats  # per candidate
    dropped: Floats  # per member
    swapped: Floats  # members x candidates


class Effects(NamedTuple):
    places: Ints
    pool: Pool  # it also holds their neighbours
    background: Background
    diffuse: Floats  # the diffuse directions in the model
    # For each effect and each place: the deviance lost by swapping that close variable in; infinite for the rest.
    losses: Floats


def find_effects(features: Features, scores: Scores, q: int) -> Effects:
    """The candidates are the features and a few diffuse directions.

    Without those, many small effects along a global factor would be mistaken for a few lucky variables.
    """
    n, p = len(scores.residual), features.predictors.n_columns
    start = select_features(features, scores, np.ones((1, n), bool), q)[0].features
    pool = Pool.near(features, scores.residual[None]).including(features, start)
    background = Background.of(features, scores)
    diffuse = background.diffuse_directions(n - len(scores.adjusters))
    search = Search(pool, scores, p, diffuse)
    model = search.best(np.flatnonzero(np.isin(pool.features, start)).tolist())
    for _ in range(SCREENINGS if len(pool.features) < len(features) else 0):
        size = len(pool.features)
        pool = pool.widened(features, np.vstack([search.residual(model), pool.values[model[model < size]]]))
        search, previous = Search(pool, scores, p, diffuse), model + (model >= size) * (len(pool.features) - size)
        if np.array_equal(model := search.best(previous.tolist()), previous):
            break
    places, used = model[model < len(pool.features)], model[model >= len(pool.features)] - len(pool.features)
    return Effects(places, pool, background, diffuse[used], search.swap_losses(model))


class Search:
    """Stepwise search with swaps for the least n log RSS plus a cost for each member."""

    def __init__(self, pool: Pool, scores: Scores, p: int, diffuse: Floats) -> None:
        k, self.n = scores.adjusters.shape
        self.values = np.concatenate([pool.values, diffuse])
        self.values -= (self.values @ scores.adjusters.T / self.n) @ scores.adjusters
        self.y = scores.residual
        self.pool = pool
        self.lengths, self.with_y = np.einsum("ij,ij->i", self.values, self.values), self.values @ self.y
        self.products = cache(lambda place: self.values @ self.values[place])
        free = _independent_rows(scores) - k
        df = free - np.arange(1, min(MOST_EFFECTS, free // 3) + 1)
        self.size_cost = np.cumprod([1, *(1 + stdtrit(df, ENTRY_LEVEL / (2 * p)) ** 2 / df)])
        self.most = len(df)
        # A factor on the cost of a member, beside that of a single variable.
        self.surcharge = np.exp(CLUSTER_COST / self.n * (pool.stop - pool.start > 1))
        discount = np.exp(DIFFUSE_COST / free) / self.size_cost[min(self.most, 1)]
        self.surcharge = np.append(self.surcharge, [min(discount, 1)] * len(diffuse))

    def best(self, start: list[int]) -> Ints:
        self.champion: tuple[float, list[int]] = (float(self.y @ self.y), [])
        self._descend(start[: self.most])
        while True:
            record = self.champion
            self._descend(self._ascend(record[1]))
            if self.champion is record:
                return np.array(sorted(record[1]), np.intp)

    def swap_losses(self, model: Ints) -> Floats:
        moves, pool, size = self._moves(model.tolist()), self.pool, len(self.pool.features)
        places = model[model < size]
        losses = self.n * np.log(np.maximum(moves.swapped[model < size, :size] / moves.rss, 1))
        close = (np.abs(pool.correlations[places]) > TIGHT_CORRELATION) & (pool.stop - pool.start == 1)
        return np.where(close, losses, np.inf)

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
        while model := self._without_idle(model):
            model, moves = self._settle(model)
            weakest = int(np.argmin(moves.dropped / self.surcharge[model]))
            model = model[:weakest] + model[weakest + 1 :]

    def _without_idle(self, model: list[int]) -> list[int]:
        """Members far too weak to stay go one by one, with no costly search for swaps."""
        gram, kept = self.values[model] @ self.values[model].T, np.arange(len(model))
        with_y, idle = self.with_y[model], self.size_cost[min(self.most, 1)] ** IDLE_SHARE - 1
        while len(kept):
            inverse = np.linalg.inv(gram[np.ix_(kept, kept)] + RIDGE * self.n * np.eye(len(kept)))
            coef = inverse @ with_y[kept]
            losses = coef**2 / np.diag(inverse)
            if losses.min() >= idle * (self.y @ self.y - coef @ with_y[kept]):
                break
            kept = np.delete(kept, losses.argmin())
        return [model[k] for k in kept]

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
        inverse = np.linalg.inv(shared[:, model] + RIDGE * self.n * np.eye(len(model)))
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
    return max(round(n / max(float(sums @ sums) / n, 1)), len(sums))


def _gain(products: Floats, lengths: Floats, negligible: float) -> Floats:
    return products**2 / np.where(lengths > negligible, lengths, np.inf)
