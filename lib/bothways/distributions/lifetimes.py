"""Families given by their cumulative hazard H, so that P(X > x) = exp(-H(x))."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from scipy import special

from bothways import inputs
from bothways.arrays import Array, Mask, Real, where
from bothways.distributions.continuous import Continuous
from bothways.distributions.family import Information
from bothways.errors import InputError
from bothways.inputs import NON_NEGATIVE, POSITIVE
from bothways.numerics.roots import solve
from bothways.numerics.special import times_log


class Lifetime(Continuous):
    """Everything follows from H, its inverse and its derivative, the hazard."""

    @property
    def alpha(self) -> Real:
        """The shape parameter."""
        return self._values["shape"]

    @abstractmethod
    def _cumulative_hazard(self, x: Real) -> Real: ...

    @abstractmethod
    def _inverse_hazard(self, h: Real) -> Real: ...

    @abstractmethod
    def _log_hazard(self, x: Real) -> Real: ...

    def _support(self) -> tuple[Real, Real]:
        return 0.0, np.inf

    def _logpdf(self, x: Real) -> Real:
        return self._log_hazard(x) - self._cumulative_hazard(x)

    def _cdf(self, x: Real) -> Real:
        return -np.expm1(-self._cumulative_hazard(x))

    def _sf(self, x: Real) -> Real:
        return np.exp(-self._cumulative_hazard(x))

    def _logsf(self, x: Real) -> Real:
        return -self._cumulative_hazard(x)

    def _ppf(self, q: Real) -> Real:
        return self._inverse_hazard(-np.log1p(-q))

    def _isf(self, q: Real) -> Real:
        return self._inverse_hazard(-np.log(q))

    def _rvs(self, size: tuple[int, ...], rng: np.random.Generator) -> Real:
        return self._inverse_hazard(rng.standard_exponential(size))


class Weibull(Lifetime):
    """P(X > x) = exp(-(x / scale)^shape).

    The form Wei(shape, rate), with P(X > x) = exp(-rate x^shape), has scale = rate^(-1 / shape).

    >>> Weibull(shape=2, rate=0.25)
    Weibull(shape=2, scale=2)
    """

    domains: ClassVar = {"shape": POSITIVE, "scale": POSITIVE}
    alternatives: ClassVar = {"rate": "scale"}
    scale: Real

    def __init__(self, *, shape: Real, scale: Real = None, rate: Real = None) -> None:
        if (scale is None) == (rate is None):
            raise InputError(f"scale is {scale} and rate is {rate}; give exactly one.")
        if scale is None:
            power = -1 / inputs.numbers(shape, "shape", POSITIVE)
            scale = inputs.numbers(rate, "rate", POSITIVE) ** power
        self._keep(shape=shape, scale=scale)

    @classmethod
    def matching_moments(cls, mean: float, variance: float) -> dict[str, float]:
        """Find the shape from variance / mean^2, which does not involve the scale."""
        target = np.log1p(variance / mean**2)
        inverse = solve(
            lambda t: special.gammaln(1 + 2 * t) - 2 * special.gammaln(1 + t) - target, 1e-7, 100
        )
        return {"shape": 1 / inverse, "scale": mean / special.gamma(1 + inverse)}

    @classmethod
    def maximum_likelihood(cls, x: Array) -> dict[str, float] | None:
        """Solve the profile score: sum x^a log x / sum x^a - 1 / a = mean of log x."""
        return cls._censored_maximum(x, np.zeros(len(x), bool))

    @classmethod
    def _censored_maximum(cls, x: Array, censored: Mask) -> dict[str, float] | None:
        """Solve the same score, with the mean of log x taken over the values seen exactly."""
        logs, seen = np.log(x / x.max()), len(x) - np.count_nonzero(censored)
        if not 1e-8 < (gap := -(logs * ~censored).sum() / seen) < np.inf:
            return None

        def excess(log_shape: float) -> Real:
            powers = np.exp(np.exp(log_shape) * logs)
            return np.exp(log_shape) * (powers @ logs / powers.sum() + gap) - 1

        # The weighted mean of the logs lies between -log(n) / shape and 0, which brackets it.
        ends = np.log([1 / gap, (1 + np.log(len(x))) / gap])
        shape = np.exp(solve(excess, ends[0], ends[1], tolerance=1e-13))
        exposure = np.exp(shape * logs).sum() / seen
        return {"shape": shape, "scale": x.max() * exposure ** (1 / shape)}

    def information(self) -> Information:
        """Return the information, which involves Euler's constant."""
        c = 1 - np.euler_gamma
        return {
            ("shape", "shape"): (c**2 + np.pi**2 / 6) / self.alpha**2,
            ("shape", "scale"): -c / self.scale,
            ("scale", "scale"): (self.alpha / self.scale) ** 2,
        }

    def _cumulative_hazard(self, x: Real) -> Real:
        return (x / self.scale) ** self.alpha

    def _inverse_hazard(self, h: Real) -> Real:
        return self.scale * h ** (1 / self.alpha)

    def _log_hazard(self, x: Real) -> Real:
        return np.log(self.alpha / self.scale) + times_log(self.alpha - 1, x / self.scale)

    def _mean(self) -> Real:
        return self.scale * special.gamma(1 + 1 / self.alpha)

    def _var(self) -> Real:
        log_ratio = special.gammaln(1 + 2 / self.alpha) - 2 * special.gammaln(1 + 1 / self.alpha)
        return self._mean() ** 2 * np.expm1(log_ratio)

    def _mode(self) -> Real:
        return self._inverse_hazard(np.maximum(1 - 1 / self.alpha, 0))


class Pareto(Lifetime):
    """Pa(shape, minimum): P(X > x) = (minimum / x)^shape for x > minimum.

    Improper if either parameter is 0: Pa(0, 0) is p(x) proportional to 1 / x.

    >>> Pareto(shape=3, minimum=2).mean()
    3.0
    """

    domains: ClassVar = {"shape": NON_NEGATIVE, "minimum": NON_NEGATIVE}
    minimum: Real

    def __init__(self, *, shape: Real, minimum: Real) -> None:
        self._keep(shape=shape, minimum=minimum)
        self._improper_if((self.alpha == 0) | (self.minimum == 0))

    @classmethod
    def matching_moments(cls, mean: float, variance: float) -> dict[str, float]:
        """Solve mean^2 / variance = shape (shape - 2)."""
        shape = 1 + np.sqrt(1 + mean**2 / variance)
        return {"shape": shape, "minimum": mean * (shape - 1) / shape}

    @classmethod
    def guess(cls, x: Array) -> dict[str, float]:
        """Return the smallest observation and the shape that suits it."""
        return {"shape": 1 / np.log(x / x.min()).mean(), "minimum": x.min()}

    def information(self) -> Information:
        """Return 1 / shape^2. The minimum moves the support, so it has no information."""
        return {("shape", "shape"): self.alpha**-2}

    def _support(self) -> tuple[Real, Real]:
        return self.minimum, np.inf

    def _cumulative_hazard(self, x: Real) -> Real:
        return self.alpha * np.log1p((x - self.minimum) / self.minimum)

    def _inverse_hazard(self, h: Real) -> Real:
        return self.minimum * np.exp(h / self.alpha)

    def _log_hazard(self, x: Real) -> Real:
        return np.log(self.alpha / x)

    def _log_kernel(self, x: Real) -> Real:
        return -(self.alpha + 1) * np.log(x)

    def _mean(self) -> Real:
        return where(self.alpha > 1, self.alpha * self.minimum / (self.alpha - 1), np.inf)

    def _var(self) -> Real:
        return where(self.alpha > 2, self._mean() ** 2 / (self.alpha * (self.alpha - 2)), np.inf)

    def _mode(self) -> Real:
        return self.minimum


class Lomax(Lifetime):
    """P(X > x) = (1 + x / scale)^(-shape): an exponential whose rate is G(shape, scale).

    >>> Lomax(shape=3, scale=10).mean()
    5.0
    """

    domains: ClassVar = {"shape": POSITIVE, "scale": POSITIVE}
    scale: Real

    def __init__(self, *, shape: Real, scale: Real) -> None:
        self._keep(shape=shape, scale=scale)

    def _cumulative_hazard(self, x: Real) -> Real:
        return self.alpha * np.log1p(x / self.scale)

    def _inverse_hazard(self, h: Real) -> Real:
        return self.scale * np.expm1(h / self.alpha)

    def _log_hazard(self, x: Real) -> Real:
        return np.log(self.alpha / (self.scale + x))

    def _mean(self) -> Real:
        return where(self.alpha > 1, self.scale / (self.alpha - 1), np.inf)

    def _var(self) -> Real:
        return where(self.alpha > 2, self._mean() ** 2 * self.alpha / (self.alpha - 2), np.inf)

    def _mode(self) -> Real:
        return np.float64(0)
