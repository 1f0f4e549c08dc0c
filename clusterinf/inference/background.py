"""Effects that a sparse model leaves out. Among correlated variables they do not look like noise."""

from typing import NamedTuple

import numpy as np

from clusterinf.arrays import Floats, Ints, Mask
from clusterinf.inference.pool import WHOLE_POOL_SIZE
from clusterinf.lasso.projection import COLLINEAR
from clusterinf.lasso.selection import Scores
from clusterinf.trees.features import Features

DIFFUSE_DIRECTIONS = 5
VARIABLES_PER_DIRECTION = 50  # a component of only a few variables is not diffuse, and would hide their effects
# Hidden effects, as a multiple of the residual variance. They can exceed it, because the search absorbs them.
HIDDEN_PER_EFFECT = 0.2  # for each other effect found, and each unit of signal over noise
HIDDEN_PER_EXPOSURE = 2.0  # as far as the residual itself lies along the variables
MOST_HIDDEN = 3.0  # less with fewer variables than rows, where an effect is harder to miss
EXPOSURE_ALLOWANCE = 1.25  # unrelated directions vary about this much


class Background(NamedTuple):
    """Evenly spaced variables, given the covariates. They stand for all that could carry such an effect."""

    values: Floats
    start: Ints  # each one's place in the order of the leaves

    @classmethod
    def of(cls, features: Features, scores: Scores) -> "Background":
        p = features.predictors.n_columns
        values = features.values(columns := np.arange(0, p, -(-p // WHOLE_POOL_SIZE)))
        values -= (values @ scores.adjusters.T / len(scores.residual)) @ scores.adjusters
        return cls(values, features.start[columns])

    def diffuse_directions(self, free_rows: int) -> Floats:
        """Leading principal components; orthogonal, of mean square 1."""
        values, n = self.values, self.values.shape[1]
        count = min(DIFFUSE_DIRECTIONS, len(values) // VARIABLES_PER_DIRECTION, free_rows // 10)
        if not count:
            return values[:0]
        # A few rounds of subspace iteration are enough: no test needs the exact components.
        basis = np.random.default_rng(0).standard_normal((n, 3 * count))
        for _ in range(4):
            basis = np.linalg.qr(values.T @ (values @ basis))[0]
        loadings = values @ basis
        strengths, rotation = np.linalg.eigh(loadings.T @ loadings)
        return np.sqrt(n) * (basis @ rotation[:, strengths > COLLINEAR * n][:, -count:]).T


class Hidden:
    """Part of a model's residual may be the sum of small effects of random sign, as in a mixed model."""

    def __init__(self, background: Background, basis: Floats, residual: Floats, n_others: int) -> None:
        """`basis` has orthonormal columns that span the adjusters and the other effects.

        `residual` is what they and the witness leave of a response with mean square 1.
        """
        self.values, (n, k) = background.values, basis.shape
        lengths = np.einsum("ij,ij->i", self.values, self.values) - np.square(self.values @ basis).sum(axis=1)
        self.usual, noise = lengths / max(n - k, 1), min(max(float(residual @ residual) / n, COLLINEAR), 1)
        seen = max(self._exposure(residual, np.ones(len(self.values), bool)) - 1, 0)
        feared = n_others * (1 - noise) / noise
        most = MOST_HIDDEN * min(len(self.values) / n, 1)
        self.share = min((1 - noise) * (HIDDEN_PER_EFFECT * feared + HIDDEN_PER_EXPOSURE * seen), most)

    def inflation(self, direction: Floats, carriers: Mask) -> float:
        """The standard deviation of the residual along `direction`, over what white noise would give."""
        return (1 + self.share * max(self._exposure(direction, carriers) - EXPOSURE_ALLOWANCE, 0)) ** 0.5

    def _exposure(self, direction: Floats, carriers: Mask) -> float:
        """The mean squared correlation of the carriers with `direction`, over that with white noise."""
        usual = float(self.usual @ carriers) * float(direction @ direction)
        return float(np.square(self.values @ direction) @ carriers) / usual if usual > COLLINEAR else 1.0
