"""Distributions to draw from in place of the one that is wanted."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import gammaln

from bothways.arrays import Array, Function, Real
from bothways.distributions import Distribution
from bothways.errors import InputError
from bothways.fits.functions import elementwise
from bothways.lazy import cached_property
from bothways.numerics.modes import Mode
from bothways.numerics.special import log_sum_exp


@dataclass(frozen=True)
class Cloud:
    """A mixture of multivariate t distributions on the free scale, one for each peak."""

    modes: list[Mode]
    df: float = 6

    @cached_property
    def _parts(self) -> tuple[Array, Array, Array, Array, Array]:
        masses = np.array([mode.log_mass for mode in self.modes])
        shares = np.exp((masses - masses.max()) / 2)  # the root gives a small peak more visits
        roots = np.array([mode.root for mode in self.modes])
        centres = np.array([mode.centre for mode in self.modes])
        shares, df, half = shares / shares.sum(), self.df, centres.shape[1] / 2
        constant = gammaln(df / 2 + half) - gammaln(df / 2) - half * np.log(np.pi * df)
        log_heights = constant + np.log(shares) - np.linalg.slogdet(roots)[1]
        return shares, centres, roots, np.linalg.inv(roots), log_heights

    def draw(self, size: int, rng: np.random.Generator) -> Array:
        """Return `size` free points."""
        shares, centres, roots, *_ = self._parts
        z = rng.standard_normal((size, centres.shape[1]))
        z /= np.sqrt(rng.chisquare(self.df, (size, 1)) / self.df)
        if len(shares) == 1:
            return np.asarray(centres[0] + z @ roots[0].T)
        part = rng.choice(len(shares), size, p=shares)
        return np.asarray(centres[part] + np.einsum("mij,mj->mi", roots[part], z))

    def log_density(self, u: Array) -> Array:
        """Return the log-density at each row."""
        _, centres, _, inverses, log_heights = self._parts
        z = (u - centres[:, None]) @ inverses.swapaxes(1, 2)
        logs = log_heights - (self.df + u.shape[1]) / 2 * np.log1p(np.vecdot(z, z).T / self.df)
        return np.asarray(logs[:, 0] if len(centres) == 1 else log_sum_exp(logs))


def fitted_mode(u: Array, weights: Array, count: float, before: Mode) -> Mode:
    """Return the mean and covariance of draws worth `count` independent ones, as a `Mode`.

    The covariance is worked out in the units of the earlier estimate and shrunk towards it, so
    it stays positive definite however different the parameters' scales are.
    """
    z = (u - before.centre) @ np.linalg.inv(before.root).T
    mean = weights @ z
    cov = ((z - mean).T * weights) @ (z - mean)
    trust = count / (count + 2 * len(mean))
    cov = trust * cov + (1 - trust) * np.diag(np.diag(cov)) + 1e-6 * np.eye(len(mean))
    return Mode(before.centre + before.root @ mean, before.root @ np.linalg.cholesky(cov), 0.0)


def require_cover(proposal: Any, law: Any, g: Function | None = None) -> None:
    """Refuse a proposal that never visits values that matter, which no diagnostic could notice."""
    if proposal.discrete != law.discrete:
        raise InputError("The proposal and its target must be both discrete or both continuous.")
    if not (isinstance(law, Distribution) and isinstance(proposal, Distribution)):
        return
    x: Real = law.ppf(np.linspace(1e-6, 1 - 1e-6, 2001))
    low, high = proposal.support()
    with np.errstate(all="ignore"):
        missed = x[((x < low) | (x > high)) & (g is None or elementwise(g, x) != 0)]
    if missed.size:
        raise InputError(
            f"proposal is {proposal}, which never gives values such as {missed[len(missed) // 2]:g}"
            ", though they count. Use one with a wider support."
        )
