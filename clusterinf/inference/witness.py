"""The test of a rival model. If that model were true, the witness would add nothing to it."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtr, stdtrit

from clusterinf.arrays import Floats, Mask
from clusterinf.families import Family, fit_unpenalised
from clusterinf.inference.background import Background, Hidden
from clusterinf.inference.effects import ENTRY_LEVEL
from clusterinf.inference.partial import Chance, cautious_t, pooled_t, residuals
from clusterinf.inference.pool import Pool
from clusterinf.inference.rivals import Neighbourhood, Rival
from clusterinf.lasso.selection import Scores

CLUSTER_PRIOR = 0.1  # the weight of a cluster's mean as a witness, against 1 for a single variable
# The weights favour variables that could beat the rival by this much deviance, if it had at least this t statistic.
CLEAR_MARGIN = 3.0
LEAST_STRENGTH = 4.0
HOPELESS_T = 1.0


class Evidence(NamedTuple):
    """A one-sided p-value, and the witness's two weights under the tested model. Each sums to 1 over witnesses."""

    tail: float
    anywhere: float
    nearby: float


class Others(NamedTuple):
    """Two versions of the rest of the model. The blurred one owes less to the search, and explains less."""

    sharp: Floats
    blurred: Floats
    background: Background


class Witness:
    """An effect of the best sparse model, used to reject models that do without it."""

    def __init__(
        self, family: Family, scores: Scores, pool: Pool, p: int, n_features: int, others: Others, place: int
    ) -> None:
        self.family, self.scores, self.pool, self.place = family, scores, pool, place
        self.fixed = np.concatenate([scores.adjusters, others.sharp])
        self.near = Neighbourhood(pool, self.fixed, scores.residual, Chance.of(len(scores.residual), p), place)
        self.priors = np.where(pool.stop - pool.start > 1, CLUSTER_PRIOR, 1)
        self.anywhere = self.priors[place] / (2 * (p + CLUSTER_PRIOR * (n_features - p)))
        near, self.starts = self.near, others.background.start
        residual = (scores.residual @ near.y) * (near.y - (near.x @ near.y) * near.x)
        self.hidden = Hidden(others.background, near.basis, residual, len(others.sharp))
        self.carriers = (self.starts < pool.start[place]) | (self.starts >= pool.stop[place])
        self.t, df = self._t(self.fixed)
        blurred_t, _ = self._t(np.concatenate([scores.adjusters, others.blurred]))
        # The neighbours are heard as rivals, so the witness alone need only stand out from the rest.
        inflation = self.hidden.inflation(near.x, self.carriers & ~np.isin(self.starts, pool.start[near.places]))
        self.alone = Evidence(float(stdtr(df, -min(self.t, blurred_t) / inflation)), self.anywhere, 0.0)
        self.entry_t = -stdtrit(df, ENTRY_LEVEL / (2 * p))
        self.heard: dict[tuple[bytes, bool], Evidence] = {}

    def against(self, rival: Rival) -> Evidence:
        key = (rival.places.tobytes(), rival.averaged)
        if key not in self.heard:
            t, df = self._t(np.concatenate([self.fixed, self._vectors(rival)]), self.carriers)
            nearby = self._nearby_weight(rival, t, df) if t > 0 else 0.0
            self.heard[key] = Evidence(float(stdtr(df, -t)), self.anywhere, nearby)
        return self.heard[key]

    def admit(self, rival: Rival) -> int:
        """Take one of the rival's variables into the cluster, where it can hide no effect."""
        place = self.near.admit(rival)
        self.carriers &= self.starts != self.pool.start[place]
        return place

    def _vectors(self, rival: Rival) -> Floats:
        vectors = self.near.aligned(rival.places) if rival.averaged else self.pool.values[rival.places]
        return vectors.mean(axis=0, keepdims=True) if rival.averaged else vectors

    def _t(self, columns: Floats, carriers: Mask | None = None) -> tuple[float, int]:
        """The witness's t statistic given a model's columns, one in each row, and hidden effects of the `carriers`."""
        x, y, df = residuals(columns, self.near.sign * self.pool.values[self.place], self.scores.residual)
        if pooled_t(float(x @ x), float(x @ y), float(y @ y), df) < HOPELESS_T:
            return 0.0, 1
        if not self.family.is_quadratic:
            y = self.family.derivatives(fit_unpenalised(self.family, columns.T).eta)[0]
        t, df = cautious_t(x, y, df, self.scores.groups)
        return t if carriers is None else t / self.hidden.inflation(x, carriers), max(df, 1)

    def _nearby_weight(self, rival: Rival, t: float, df: int) -> float:
        """The witness's share of the chance, if the rival is true, that some variable fits clearly better.

        It depends on y only through the fit without the witness, so the t test stays valid.
        """
        near = self.near
        vectors = near.adjusted(self._vectors(rival))
        fitted, imitation = np.linalg.lstsq(vectors.T, np.column_stack([near.y, near.x]))[0].T @ vectors
        explained = fitted @ fitted
        if fitted @ near.x <= 0:
            return 0.0
        strength = np.sqrt(df * explained / max(1 - explained, 1e-14))
        r = np.minimum(np.abs(near.correlations(fitted / np.sqrt(explained))), 1 - 1e-9)
        s = max(strength, LEAST_STRENGTH)
        chances = self.priors * ndtr((r * s - np.sqrt(s**2 + CLEAR_MARGIN)) / np.sqrt(1 - r**2))
        chances[rival.places] = 0
        # A weak effect is found only when its witness is lucky: condition on that luck.
        novelty = np.sqrt(max(1 - imitation @ imitation, 1e-14))
        found = stdtr(df, (self.t - self.entry_t) / novelty - t)
        return float(found * chances[self.place] / max(chances.sum(), 1e-300))
