"""A generalised linear model's posterior and evidence, by importance sampling.

Scoring finds the peak and its curvature, which shape a t proposal. The weights then correct for
whatever skewness the posterior has, however small the sample.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import digamma, logsumexp, softmax

from bothways.arrays import Array
from bothways.errors import ConvergenceError, ImproperError
from bothways.lazy import cached_property
from bothways.likelihood.parameters import Parameters
from bothways.likelihood.target import Target
from bothways.linear.annealing import anneal
from bothways.linear.kernel import Kernel
from bothways.linear.problem import Peak, Penalty, Problem
from bothways.linear.quasi import Quasi
from bothways.linear.responses import GammaResponse
from bothways.linear.scoring import maximise
from bothways.linear.weak_prior import SHAPE, Prior
from bothways.numerics.modes import Mode
from bothways.simulation.diagnostics import weight_problems
from bothways.simulation.importance import ImportanceSample, weighted_sample
from bothways.simulation.sample import Sample
from bothways.simulation.starts import first_cloud

_LEAST_ESS = 2000
_MANY_ROWS = 4000


class _Whitened(Target):
    """A target whose one peak is known to be near 0, with unit curvature."""

    @cached_property
    def modes(self) -> list[Mode]:
        size = len(self.parameters)
        return [Mode(np.zeros(size), np.eye(size), 0.0)]


@dataclass(frozen=True)
class Integrand:
    """Likelihood times prior, in coordinates u: gamma = peak + factor @ u, and then log shape."""

    problem: Problem
    prior: Prior
    peak: Peak
    shape: float | None  # a first estimate, if the response has one
    rough: bool = False  # whether most light rows are left out, to tune a proposal cheaply
    quasi: Quasi | None = None

    @classmethod
    def of(cls, problem: Problem, prior: Prior, quasi: Quasi | None = None) -> "Integrand":
        """Find the peak under the prior's normal approximation."""
        dispersion, df = 1.0, len(problem.y) - len(problem.z)
        peak = _peak(problem, prior, dispersion)
        if quasi is not None:
            for _ in range(3):
                dispersion = float(1 / quasi.slope(np.asarray(peak.kernel))) * quasi.n / df
                peak = _peak(problem, prior, dispersion)
            wider = peak._replace(factor=peak.factor * dispersion**0.5)
            return cls(problem, prior, wider, None, quasi=quasi)
        if not problem.response.has_shape:
            return cls(problem, prior, peak, None)
        for _ in range(3 if df > 0 else 0):
            dispersion = -2 * peak.kernel / df
            if prior.shape is not None:  # pool with the prior, as if both were gamma
                low, middle, high = np.log(prior.shape.ppf(np.array([0.16, 0.5, 0.84])))
                worth = 8 / (high - low) ** 2
                dispersion = (df * dispersion + worth / np.exp(middle)) / (df + worth)
            if dispersion < 1e-24:
                raise ImproperError("The model fits exactly, so the gamma's shape is unbounded.")
            peak = _peak(problem, prior, dispersion)
        return cls(
            problem, prior, peak._replace(factor=peak.factor * dispersion**0.5), 1 / dispersion
        )

    def values(self, u: Array) -> Array:
        """Return beta, followed by any shape, for each row of u."""
        size = len(self.peak.centre)
        beta = self.problem.coefficients(self.peak.centre + u[:, :size] @ self.peak.factor.T)
        if self.shape is None:
            return beta
        return np.column_stack(
            [beta, self.shape * np.exp((self._shape_sd * u[:, -1]).clip(-99, 99))]
        )

    def log_density(self, u: Array) -> Array:
        """Return the log of likelihood times prior times the Jacobian of the shape."""
        values, size = self.values(u), len(self.problem.origin)
        logs = self._kernel.at(u[:, : len(self.peak.centre)])
        if self.quasi is not None:
            logs = self.quasi.log(logs)
        if self.shape is not None:
            shape = values[:, -1]
            logs = GammaResponse.with_shape(logs, shape, len(self.problem.y))
            logs += self.prior.log_shape_density(shape) + np.log(shape * self._shape_sd)
        logs = logs + self.prior.log_density(values[:, :size])
        return np.where(np.isnan(logs), -np.inf, logs)

    def force(self, u: Array) -> Array:
        """Return the gradient of `log_density`, roughly: the prior is taken to be normal."""
        size, (rows, target) = len(self.peak.centre), self._penalty
        gaps = (self.peak.centre + u[:, :size] @ self.peak.factor.T) @ rows.T - target
        pull, push = gaps @ rows @ self.peak.factor, self._kernel.gradient(u[:, :size])
        if self.quasi is not None:
            push = push * self.quasi.slope(self._kernel.at(u))[:, None]
        if self.shape is None:
            return push - pull
        shape, count = self.values(u)[:, -1:], len(self.problem.y)
        slope = self._kernel.at(u[:, :size])[:, None] + count * (np.log(shape) - digamma(shape))
        return np.hstack([shape * push - pull, slope * shape * self._shape_sd])

    def sample(self, names: tuple[str, ...], draws: int | None, rng: Any) -> Sample:
        """Return draws of the coefficients. Their `log_integral` is with respect to gamma."""
        if draws is None:
            draws = int(np.clip(5e5 / (1 + len(self._kernel.y)) ** 0.5, 4000, 60_000))
        size = len(self.peak.centre) + (self.shape is not None)
        bounds: dict[str, Any] = dict.fromkeys(names, (None, None))
        space = Parameters(bounds | ({} if self.shape is None else {SHAPE: (0, None)}))
        free, start = Parameters({"u": [(None, None)] * size}), np.zeros(size)
        kind = _Whitened if self._trusted and self.prior.shape is None else Target
        target = kind(free, self.log_density, self.prior.proper, guess=start)
        found = self._weighted(target, draws, rng)
        if found.converged and found.ess >= min(_LEAST_ESS, draws / 5):
            result = ImportanceSample(space, found.method, self.values(found.points), found.weights)
            total, result.log_evidence_error = found.log_integral, found.log_evidence_error
        else:
            count = max(draws // 10, 4000)
            u, total, error = anneal(
                target.at, self.force, first_cloud(target).modes[0], count, rng
            )
            result = ImportanceSample(space, "Importance sampling in stages", self.values(u))
            result.log_evidence_error = error
        result.cost, result.log_integral = target.evaluations, total + self._log_volume
        return result

    def log_integral(self, names: tuple[str, ...], draws: int | None, rng: Any) -> float:
        """Return the log of the integral with respect to gamma, of which there may be none."""
        if not len(self.peak.centre) and self.shape is None:
            with np.errstate(all="ignore"):
                return float(self.log_density(np.zeros((1, 0)))[0])
        return self.sample(names, draws, rng).log_integral

    def _weighted(self, target: Target, draws: int, rng: Any) -> ImportanceSample:
        """Among many rows, sample a rough version of the target, and then correct the weights."""
        rough, count = replace(self, rough=True), len(self._kernel.y)
        if count < _MANY_ROWS or len(rough._kernel.y) > count / 3:
            return weighted_sample(target, draws, None, rng)
        free, start = target.parameters, np.zeros(len(target.parameters))
        guide = type(target)(free, rough.log_density, self.prior.proper, guess=start)
        first = weighted_sample(guide, draws, None, rng)
        u, alive = first.points, first.weights > 0
        logs = np.full(draws, -np.inf)
        logs[alive] = np.log(first.weights[alive]) + target.at(u[alive]) - guide.at(u[alive])
        found = ImportanceSample(target.parameters, first.method, u, softmax(logs))
        found.log_integral = first.log_integral + logsumexp(logs)
        found.log_evidence_error = max(1 / found.ess - 1 / draws, 0) ** 0.5
        target.evaluations += guide.evaluations
        found.problems += first.problems + weight_problems(found.weights)
        return found

    @property
    def _shape_sd(self) -> float:
        return float(np.sqrt(2 / max(len(self.problem.y) - len(self.problem.z), 1)))

    @property
    def _log_volume(self) -> float:
        return float(np.log(np.abs(self.peak.factor.diagonal())).sum())

    @cached_property
    def _kernel(self) -> Kernel:
        return Kernel.of(self.problem, self.peak, self._trusted, self.rough)

    @cached_property
    def _trusted(self) -> bool:
        """Whether the prior's normal approximation is as good as the prior, near the peak."""
        if self.prior.normal:
            return True
        steps = 3 * np.vstack([self.peak.factor.T, -self.peak.factor.T, 0 * self.peak.centre])
        gamma, (rows, target) = self.peak.centre + steps, self._penalty
        errors = self.prior.log_density(self.problem.coefficients(gamma))
        errors += np.square(gamma @ rows.T - target).sum(axis=1) / 2
        return bool(np.isfinite(errors).all() and np.ptp(errors) < 2)

    @cached_property
    def _penalty(self) -> Penalty:
        return self.prior.penalty(self.problem, 1)


def _peak(problem: Problem, prior: Prior, dispersion: float) -> Peak:
    """Return the penalised maximum. If that is on an edge, pull the counts in from theirs."""
    penalty = prior.penalty(problem, dispersion)
    try:
        return maximise(problem, penalty)
    except ConvergenceError:
        if not problem.response.link.bounded:
            raise
    inside = problem.response.smoothed(problem.y, problem.trials) * problem.trials
    share = min(1, len(problem.z) / len(problem.y))
    return maximise(replace(problem, y=problem.y + share * (inside - problem.y)), penalty)
