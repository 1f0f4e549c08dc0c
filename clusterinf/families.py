"""Response families: the one place that knows each likelihood."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy.special import expit, xlogy

from clusterinf.arrays import Floats, Ints

MAX_LOG_RATE = 300.0  # exp() of this, squared, is still finite
NEWTON_STEPS = 30
NEWTON_TOLERANCE = 1e-9
RIDGE = 1e-10  # lets collinear columns through without moving any other fit


@dataclass(frozen=True, eq=False)
class Family(ABC):
    """A response with its likelihood. A linear predictor `eta` never includes the offset."""

    y: Floats
    weights: Floats
    offset: Floats

    name: ClassVar[str]
    is_quadratic: ClassVar[bool] = False
    has_intercept: ClassVar[bool] = True

    @abstractmethod
    def loss(self, eta: Floats) -> float:
        """Half the weighted deviance, summed over rows: RSS / 2 for a Gaussian response."""

    @abstractmethod
    def derivatives(self, eta: Floats) -> tuple[Floats, Floats]:
        """Minus the gradient of the loss in `eta` (the residual), and each row's curvature."""

    @abstractmethod
    def mean(self, eta: Floats) -> Floats:
        """The inverse link; for survival, the relative risk."""

    def hessian_times(self, eta: Floats, columns: Floats) -> Floats:
        """The Hessian of the loss in `eta`, times an n x k matrix."""
        return self.derivatives(eta)[1][:, None] * columns

    def hessian_root(self, eta: Floats) -> Callable[[Floats], Floats]:
        """A function that multiplies each row of a k x n matrix by R, where R'R is the Hessian of the loss in `eta`."""
        root = np.sqrt(self.derivatives(eta)[1])
        return lambda vectors: vectors * root.astype(vectors.dtype)

    @property
    def strata(self) -> Ints:
        """Row labels that every split balances. A response that is mostly one value splits on that value."""
        values, counts = np.unique(self.y, return_counts=True)
        if 2 * counts.max() < len(self.y):
            return np.zeros(len(self.y), np.intp)
        return (self.y != values[counts.argmax()]).astype(np.intp)

    def take(self, rows: Ints) -> Self:
        return replace(self, y=self.y[rows], weights=self.weights[rows], offset=self.offset[rows])


class Gaussian(Family):
    name = "gaussian"
    is_quadratic = True

    def loss(self, eta: Floats) -> float:
        return float(self.weights @ (self.y - self.offset - eta) ** 2) / 2

    def derivatives(self, eta: Floats) -> tuple[Floats, Floats]:
        return self.weights * (self.y - self.offset - eta), self.weights

    def mean(self, eta: Floats) -> Floats:
        return eta


class Binomial(Family):
    name = "binomial"

    def loss(self, eta: Floats) -> float:
        return float(self.weights @ np.logaddexp(0, (1 - 2 * self.y) * (eta + self.offset)))

    def derivatives(self, eta: Floats) -> tuple[Floats, Floats]:
        chance = self.mean(eta + self.offset)
        return self.weights * (self.y - chance), self.weights * chance * (1 - chance)

    def mean(self, eta: Floats) -> Floats:
        return expit(eta)


class Poisson(Family):
    name = "poisson"

    def loss(self, eta: Floats) -> float:
        log_rate = eta + self.offset
        return float(self.weights @ (self.mean(log_rate) - self.y * (1 + log_rate) + xlogy(self.y, self.y)))

    def derivatives(self, eta: Floats) -> tuple[Floats, Floats]:
        rate = self.mean(eta + self.offset)
        return self.weights * (self.y - rate), self.weights * rate

    def mean(self, eta: Floats) -> Floats:
        return np.exp(np.minimum(eta, MAX_LOG_RATE))


class _RiskSets(NamedTuple):
    by_time: Ints  # rows, earliest first
    first: Ints  # where each distinct time starts in `by_time`
    time_of_row: Ints
    events: Floats  # weighted count at each distinct time


class Cox(Family):
    """Proportional hazards with Breslow's rule for ties. `y` has the columns time and event.

    The curvature is each row's expected number of events, a diagonal that bounds the Hessian from above.
    """

    name = "cox"
    has_intercept = False

    @cached_property
    def _sets(self) -> _RiskSets:
        time, event = self.y.T
        by_time = np.argsort(time, kind="stable")
        times, first = np.unique(time[by_time], return_index=True)
        time_of_row = np.searchsorted(times, time)
        return _RiskSets(by_time, first, time_of_row, np.bincount(time_of_row, self.weights * event).astype(float))

    def _total_at_risk(self, values: Floats) -> Floats:
        return np.cumsum(values[self._sets.by_time[::-1]], axis=0)[::-1][self._sets.first]

    def _risks(self, eta: Floats) -> tuple[Floats, Floats, Floats]:
        """Each row's log risk and weighted risk, and the total at risk at each distinct time."""
        log_risk = eta + self.offset
        log_risk = np.maximum(log_risk - log_risk.max(), -MAX_LOG_RATE)
        risk = self.weights * np.exp(log_risk)
        total = self._total_at_risk(risk)
        return log_risk, risk, np.where(total > 0, total, 1.0)

    def loss(self, eta: Floats) -> float:
        log_risk, _, total = self._risks(eta)
        events = self._sets.events
        return float(xlogy(events, total).sum() - xlogy(events, events).sum() - self.weights * self.y[:, 1] @ log_risk)

    def derivatives(self, eta: Floats) -> tuple[Floats, Floats]:
        _, risk, total = self._risks(eta)
        expected = risk * np.cumsum(self._sets.events / total)[self._sets.time_of_row]
        return self.weights * self.y[:, 1] - expected, expected

    def hessian_times(self, eta: Floats, columns: Floats) -> Floats:
        _, risk, total = self._risks(eta)
        means = self._total_at_risk(risk[:, None] * columns) / total[:, None]
        shared = np.cumsum((self._sets.events / total)[:, None] * means, axis=0)[self._sets.time_of_row]
        return super().hessian_times(eta, columns) - risk[:, None] * shared

    def hessian_root(self, eta: Floats) -> Callable[[Floats], Floats]:
        """Risk sets are nested, so Helmert's contrasts of each row with all later rows serve every one of them."""
        _, risk, total = self._risks(eta)
        latest_first = self._sets.by_time[::-1]
        hazard = np.cumsum(self._sets.events / total)[self._sets.time_of_row][latest_first]
        risk = risk[latest_first]
        at_risk = np.maximum(np.cumsum(risk), np.finfo(float).tiny)
        root = np.sqrt(hazard[1:] * risk[1:] * (at_risk[:-1] / at_risk[1:]))

        def times(vectors: Floats) -> Floats:
            ordered, contrasts = vectors[:, latest_first], np.zeros_like(vectors)
            contrasts[:, 1:] = root * (ordered[:, 1:] - (np.cumsum(ordered * risk, axis=1) / at_risk)[:, :-1])
            return contrasts

        return times

    def mean(self, eta: Floats) -> Floats:
        return np.exp(np.minimum(eta, MAX_LOG_RATE))

    @property
    def strata(self) -> Ints:
        return self.y[:, 1].astype(np.intp)


FAMILIES: dict[str, type[Family]] = {"gaussian": Gaussian, "binomial": Binomial, "poisson": Poisson, "cox": Cox}


class Fit(NamedTuple):
    coef: Floats
    eta: Floats
    loss: float


def fit_unpenalised(family: Family, columns: Floats) -> Fit:
    """Maximum likelihood on a few standardised columns. Under separation the fit is large but finite."""
    n, k = columns.shape
    fit = Fit(np.zeros(k), np.zeros(n), family.loss(np.zeros(n)))
    ridge = RIDGE * family.weights.sum() * np.eye(k)
    for _ in range(1 if family.is_quadratic else NEWTON_STEPS):
        score = family.derivatives(fit.eta)[0] @ columns
        step = np.linalg.solve(columns.T @ family.hessian_times(fit.eta, columns) + ridge, score)
        if score @ step <= NEWTON_TOLERANCE * min(fit.loss + NEWTON_TOLERANCE, 1):
            break
        fit = _damped(family, columns, fit, step)
    return fit


def _damped(family: Family, columns: Floats, fit: Fit, step: Floats) -> Fit:
    for halvings in range(60):
        coef = fit.coef + step / 2**halvings
        eta = columns @ coef
        if (loss := family.loss(eta)) <= fit.loss:
            return Fit(coef, eta, loss)
    return fit
