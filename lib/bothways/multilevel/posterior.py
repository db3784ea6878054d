"""The Bayesian analysis of grouped data. Only the relative spread r = tau / sigma needs numbers.

Given r, and the prior 1 / sigma for (mu, sigma), everything else is normal-gamma. Each marginal
is therefore an average of closed forms over the posterior of r, and no Markov chain is needed.
"""

from typing import Any

import numpy as np
import scipy
from numpy.polynomial.legendre import leggauss
from scipy.special import ndtr

from bothways import inputs
from bothways.arrays import Array, Real, Seed
from bothways.distributions import (
    Density,
    Distribution,
    Finite,
    Uniform,
)
from bothways.errors import InputError
from bothways.lazy import cached_property
from bothways.likelihood.weighting import weighted
from bothways.multilevel.averaging import Averaged
from bothways.multilevel.groups import MOST_TERMS, Groups
from bothways.numerics.special import log_sum_exp

MEAN, BETWEEN, WITHIN = "mean", "between sd", "within sd"
_NODES, _WEIGHTS = leggauss(96)
_SHARES = Uniform().quadrature(2)
_TAILS = ndtr(np.linspace(-7, 0, 129))


class GroupedPosterior:
    """`posterior[name]` is a marginal, and `rvs` gives independent draws of everything.

    `spread` is the posterior of r, or of tau itself if the observations' sd is known.
    """

    def __init__(self, data: Groups, prior: Distribution, names: dict[str, int | None]) -> None:
        self._data, self._prior, self._places = data, prior, names
        self.names = tuple(names)
        near = () if prior.discrete else data.ratios**0.5
        self.spread = weighted(
            lambda r: data.log_likelihood(r**2), prior, "the spread", (0, np.inf), near
        )[0]

    def __getitem__(self, name: str) -> Distribution:
        """Return the marginal posterior of one quantity."""
        inputs.choice(name, "The name", self._places)
        if name in (BETWEEN, WITHIN):
            return self._between_sd if name == BETWEEN else self._within_sd
        return self.averaged.of_mean(self._places[name])

    def __repr__(self) -> str:
        return f"Posterior of {self._data.count} groups' means, their mean and their spread"

    @cached_property
    def averaged(self) -> Averaged:
        """The answers at each ratio, weighted by its posterior."""
        shares, weights = (np.full(1, 0.5), np.ones(1)) if self.spread.discrete else _SHARES
        return Averaged(self._data, self.spread.ppf(shares) ** 2, weights)

    def rvs(self, size: int = 1, *, rng: Seed = None) -> Array:
        """Return a row for each draw and a column for each of `names`.

        It draws r, then sigma, mu and the groups' means, each given those before it.
        """
        data, generator = self._data, inputs.generator(rng)
        size = inputs.whole(size, "size", 1, 2e9 // len(self.names))
        r = self.spread.rvs(size, rng=generator)
        pooled = data.pooled(r**2, scatter=not data.known)
        sd = np.ones(size)
        if not data.known:
            sd = np.sqrt((data.within + pooled.between) / generator.chisquare(data.n - 1, size))
        mu = pooled.centre + sd / np.sqrt(pooled.weight) * generator.standard_normal(size)
        tops = {MEAN: data.origin + mu, BETWEEN: r * sd, WITHIN: sd}
        draws, step = np.empty((size, len(self.names))), MOST_TERMS // data.count + 1
        draws[:, : -data.count] = np.transpose([tops[k] for k in tops if k in self._places])
        for first in range(0, size, step):
            rows = slice(first, first + step)
            # Given mu, beta_j has its shrunken average as mean, and variance share * tau^2.
            centres, shares = data.drawn_towards(mu[rows, None], slice(None), r[rows, None] ** 2)
            betas = generator.standard_normal(centres.shape)
            betas *= np.sqrt(shares, out=shares)
            betas *= tops[BETWEEN][rows, None]
            betas += centres
            np.add(data.origin, betas, out=draws[rows, -data.count :])
        return draws

    @cached_property
    def _within_sd(self) -> Distribution:
        return self.averaged.of_within_sd()

    @cached_property
    def _between_sd(self) -> Distribution:
        """Join the density at a few hundred values by a spline, in logs. Its tails are powers."""
        if self._data.known:
            return self.spread
        least, most = self._within_sd.ppf(_TAILS[0]), self._within_sd.isf(_TAILS[0])
        r = np.append(self.spread.ppf(_TAILS), self.spread.isf(_TAILS[-2::-1]))
        tau = r * np.geomspace(least, most, len(r))
        logs = self._log_density(tau, least, most)
        t, logs = np.log(tau[logs > -np.inf]), logs[logs > -np.inf]
        spline = scipy.interpolate.make_interp_spline(t, logs, k=5)
        slopes = (np.diff(logs) / np.diff(t))[[0, -1]].round(6)

        def log_kernel(tau: Array) -> Real:
            at = np.log(np.maximum(tau, 1e-300))
            inside = at.clip(t[0], t[-1])
            return spline(inside) + np.where(at < inside, *slopes) * (at - inside)

        return Density(log_kernel, (0, None), near=tau[::8], name="Posterior of the between sd")

    def _log_density(self, tau: Array, least: float, most: float) -> Array:
        """Integrate over log sigma, along each curve on which r sigma = tau."""
        r_low, r_high = self._prior.support()
        with np.errstate(all="ignore"):
            low = np.log(np.maximum(least, tau / r_high))
            half = (np.log(np.minimum(most, tau / r_low)) - low).clip(0)[:, None] / 2
            sd = np.exp(low[:, None] + half * (_NODES + 1))
            r = tau[:, None] / sd
            logs = self._data.log_likelihood(r**2, sd**2) + self._prior.unchecked_log_kernel(r)
            return log_sum_exp(np.where(half > 0, logs + np.log(half * _WEIGHTS / sd), -np.inf))


def prior_of_ratio(ratio: float) -> Distribution:
    """Return the prior that is certain of the ratio tau^2 / sigma^2."""
    return Finite(values=[ratio**0.5], probabilities=[1])


def require_continuous(prior: Any, name: str) -> None:
    """Refuse anything but one continuous distribution."""
    if not isinstance(prior, Distribution) or prior.discrete or prior.shape:
        raise InputError(
            f"{name} is {prior!r}, but it must be one continuous distribution, such as "
            "bw.HalfT(df=3, scale=1). For a known ratio of variances, give ratio=."
        )
