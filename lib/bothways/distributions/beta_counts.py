"""Counts whose chance of success is itself uncertain, with a beta distribution."""

from typing import ClassVar

import numpy as np

from bothways.arrays import Array, Real, where
from bothways.distributions.discrete import Discrete, whole_numbers
from bothways.distributions.family import Family
from bothways.inputs import COUNT, POSITIVE
from bothways.lazy import cached_property
from bothways.numerics.special import log_beta_density, log_binomial


class BetaCount(Family, Discrete):
    """Neither family has a closed-form distribution function, so this class adds up terms."""

    a: Real
    b: Real

    def _log_average(self, successes: Real, failures: Real) -> Real:
        """Return log E[C(s + f, s) p^s (1-p)^f], as likelihood x prior / posterior at one p."""
        a, b = self.a + successes, self.b + failures
        p = np.clip(a / (a + b), 1e-300, 1 - 1e-16)
        prior_over_posterior = log_beta_density(p, self.a, self.b) - log_beta_density(p, a, b)
        return log_binomial(successes, successes + failures, p) + prior_over_posterior

    @cached_property
    def _sums(self) -> dict[str, Array]:
        return {"below": np.empty(0)}

    def _summed(self, side: str, x: Real) -> Real:
        if self.shape:
            return np.vectorize(lambda k, *values: self.trusted(*values)._summed(side, k), "d")(
                x, *self._values.values()
            )
        high, sums = self._support()[1], self._sums
        if len(sums["below"]) <= np.max(x, initial=0):
            last = high if np.isfinite(high) else max(np.max(x, initial=0), 2 * len(sums["below"]))
            masses = np.exp(self._logpdf(whole_numbers(0, last)))
            sums["below"] = np.minimum(np.cumsum(masses), 1)
            rest = 0 if last == high else 1 - sums["below"][-1]
            sums["above"] = np.minimum(rest + np.append(np.cumsum(masses[:0:-1])[::-1], 0), 1)
        return sums[side][np.asarray(x).astype(int)]

    def _cdf(self, x: Real) -> Real:
        return self._summed("below", x)

    def _sf(self, x: Real) -> Real:
        return self._summed("above", x)


class BetaBinomial(BetaCount):
    """BB(n, a, b), a binomial with p ~ beta(a, b): P(X = x) = C(n, x) B(a+x, b+n-x) / B(a, b).

    >>> BetaBinomial(n=3, a=10, b=4).pdf([0, 1, 2, 3]).round(5)
    array([0.03571, 0.17857, 0.39286, 0.39286])
    """

    domains: ClassVar = {"n": COUNT, "a": POSITIVE, "b": POSITIVE}
    n: Real

    def __init__(self, *, n: Real, a: Real, b: Real) -> None:
        self._keep(n=n, a=a, b=b)

    def _support(self) -> tuple[Real, Real]:
        return 0.0, self.n

    def _logpdf(self, x: Real) -> Real:
        return self._log_average(x, self.n - x)

    def _mean(self) -> Real:
        return self.n * self.a / (self.a + self.b)

    def _var(self) -> Real:
        total = self.a + self.b
        return self._mean() * self.b / total * (total + self.n) / (total + 1)

    def _rvs(self, size: tuple[int, ...], rng: np.random.Generator) -> Real:
        return rng.binomial(self.n.astype(np.int64), rng.beta(self.a, self.b, size))


class BetaNegativeBinomial(BetaCount):
    """NB(r, p) with p ~ beta(a, b): P(X = x) = C(r+x-1, x) B(a+r, b+x) / B(a, b).

    >>> BetaNegativeBinomial(r=1, a=3, b=7).mean()
    3.5
    """

    domains: ClassVar = {"r": POSITIVE, "a": POSITIVE, "b": POSITIVE}
    single_peaked = True
    r: Real

    def __init__(self, *, r: Real, a: Real, b: Real) -> None:
        self._keep(r=r, a=a, b=b)

    def _support(self) -> tuple[Real, Real]:
        return 0.0, np.inf

    def _logpdf(self, x: Real) -> Real:
        return self._log_average(self.r, x) + np.log(self.r / (self.r + x))

    def _mean(self) -> Real:
        return where(self.a > 1, self.r * self.b / (self.a - 1), np.inf)

    def _var(self) -> Real:
        r, a, b = self.r, self.a, self.b
        return where(a > 2, self._mean() * (r + a - 1) * (b + a - 1) / ((a - 2) * (a - 1)), np.inf)

    def _grid(self) -> Array:
        return self._central(1e-3)  # the upper tail is too long to list

    def _rvs(self, size: tuple[int, ...], rng: np.random.Generator) -> Real:
        return rng.negative_binomial(self.r, rng.beta(self.a, self.b, size))
