"""The difference, ratio or odds ratio of two independent quantities."""

from collections.abc import Callable
from operator import add, mul
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy.special import expit, ndtr, ndtri, poch

from bothways import inputs
from bothways.arrays import Array, Function, Mask, Real
from bothways.distributions.base import Distribution
from bothways.distributions.beta import Beta
from bothways.distributions.highest_density import of_any_shape
from bothways.distributions.region import Region
from bothways.errors import InputError, NoAnswerError
from bothways.lazy import cached_property
from bothways.numerics.roots import from_first, solve
from bothways.numerics.special import log_sum_exp


class Kind(NamedTuple):
    """How a contrast z relates the quantities a and b, which lie within `domain`."""

    of: Callable[[Real, Real], Real]  # z from a and b
    first: Callable[[Real, Real], Real]  # a from z and b
    second: Callable[[Real, Real], Real]  # b from z and a
    slope: Callable[[Real, Real], Real]  # da / dz, from z and b
    domain: tuple[float, float]


KINDS = {
    "difference": Kind(np.subtract, add, lambda z, a: a - z, lambda z, b: 1, (-np.inf, np.inf)),
    "ratio": Kind(np.divide, mul, lambda z, a: a / z, lambda z, b: b, (0, np.inf)),
    "odds ratio": Kind(
        lambda a, b: np.divide(a * (1 - b), b * (1 - a)),
        lambda z, b: z * b / (1 - b + z * b),
        lambda z, a: a / (z * (1 - a) + a),
        lambda z, b: b * (1 - b) / (1 - b + z * b) ** 2,
        (0, 1),
    ),
}
_NODES, _WEIGHTS = np.array(leggauss(8))[..., None, None]
_TAILS = expit(-2 * np.sinh(np.linspace(0, 3.4, 21)))  # from 1/2 down to 1e-13
_BETWEEN = np.linspace(0, 1, 16)
_AT_ONCE = 16  # values of z, so that the work stays in the processor's cache


class Contrast(Distribution):
    """Z = A - B, A / B or odds(A) / odds(B), for independent continuous A and B.

    For the difference, P(Z <= z) is the integral of P(A <= z + b) p(b) db, and likewise for the
    others. Probabilities are right to about 1e-7.

    >>> from bothways import Beta
    >>> round(Contrast(Beta(a=2, b=1), Beta(a=1, b=1)).sf(0), 6)
    0.666667
    """

    def __init__(self, first: Distribution, second: Distribution, kind: str = "difference") -> None:
        inputs.choice(kind, "kind", KINDS)
        self.first, self.second, self.kind, self._kind = first, second, kind, KINDS[kind]
        low, high = self._kind.domain
        for name, law in ("first", first), ("second", second):
            inputs.instance(law, name, Distribution, "a distribution")
            law.require_single("Contrast")
            if law.discrete or law.support()[0] < low or law.support()[1] > high:
                raise InputError(f"{name} is {law}; it must be continuous on ({low:g}, {high:g}).")

    def __repr__(self) -> str:
        return f"{self.kind.capitalize()} of {self.first} and {self.second}"

    def _beyond(self, q: float, z: Array) -> Mask:
        """Say whether each z is above the quantile at q, from tail areas at the few nearest it."""
        if not 0 < q < 1:
            return np.full(len(z), q == 0)
        with np.errstate(all="ignore"):  # the guess is exact for normals of equal spread
            guess = self._opposite(float(ndtr(ndtri(q) / 2**0.5)), 1)
        return from_first(lambda value: self.cdf(value) >= q, z, guess)

    @cached_property
    def _knots(self) -> list[Array]:
        """Quantiles of each, starting with its median."""
        laws = self.first, self.second
        return [np.concatenate([d.ppf(_TAILS), d.isf(_TAILS[1:]), d.support()]) for d in laws]

    def _panels(self, z: Array) -> tuple[Array, Array, Array]:
        """Cut the range of b wherever either factor changes. Return cuts, nodes and log-weights.

        The axes are the node within its panel, z, and the panel.
        """
        a, b = self._knots
        moved = self._kind.second(z[:, None], a)
        between = b[0] + (moved[:, :1] - b[0]) * _BETWEEN
        cuts = np.concatenate([b[None].repeat(len(z), axis=0), moved, between], axis=1)
        cuts = np.sort(np.where(np.isfinite(cuts), cuts, b[0]).clip(*self.second.support()))
        cuts = cuts[:, np.append(True, (cuts[:, 1:] > cuts[:, :-1]).any(axis=0))]
        half = (cuts[:, 1:] - cuts[:, :-1]) / 2
        nodes = cuts[:, :-1] + half * (_NODES + 1)
        logs = np.log(half) + np.log(_WEIGHTS) + self.second.logpdf(nodes)
        return cuts, nodes, np.where(logs < np.inf, logs, -np.inf)

    def _first_at(self, z: Array, b: Array) -> Array:
        a = self._kind.first(z[:, None], b)
        return np.asarray(a if np.isfinite(a).all() else np.nan_to_num(a))

    def _in_blocks(self, f: Function, z: Real) -> Real:
        flat = np.ravel(z)
        parts = [f(flat[i : i + _AT_ONCE]) for i in range(0, flat.size, _AT_ONCE)]
        return np.concatenate([[], *parts]).reshape(np.shape(z))

    def _logpdf(self, z: Real) -> Real:
        def block(z: Array) -> Real:
            _, b, logs = self._panels(z)
            logs += self.first.logpdf(self._first_at(z, b))
            logs += np.log(self._kind.slope(z[:, None], b))
            logs = np.where(logs < np.inf, logs, -np.inf)
            return log_sum_exp(logs.swapaxes(0, 1).reshape(len(z), -1))

        return self._in_blocks(block, z)

    def _average(self, tail: Function, z: Real) -> Real:
        def block(z: Array) -> Real:
            cuts, b, logs = self._panels(z)
            # Giving each panel its exact mass keeps the sum right beside an infinite density.
            logs = np.maximum(logs, -1e300)
            top = logs.max(axis=0)
            weights = np.exp(logs - top)
            totals = weights.sum(axis=0)
            masses, exact = np.exp(top) * totals, np.diff(self.second.cdf(cuts))
            masses = np.where(np.abs(masses - exact) > 1e-14, exact, masses)
            return np.einsum("kzp,kzp,zp->z", weights, tail(self._first_at(z, b)), masses / totals)

        return np.clip(self._in_blocks(block, z), 0, 1)

    def _cdf(self, z: Real) -> Real:
        return self._average(self.first.cdf, z)

    def _sf(self, z: Real) -> Real:
        share = np.array(1 - self._cdf(z))
        if (small := share < 1e-3).any():  # subtracting from 1 has lost their digits
            share[small] = self._average(self.first.sf, np.asarray(z)[small])
        return share

    def _ppf(self, q: Real) -> Real:
        return self._invert(lambda z: self._cdf(z), q, 1)

    def _isf(self, q: Real) -> Real:
        return self._invert(lambda z: self._sf(z), q, -1)

    def _invert(self, tail: Function, q: Real, sign: int) -> Real:
        """Bracket the quantile: both A and B, or at least one, must lie in their own tails."""
        ends = [self._opposite(share, sign) for share in (q / 2, np.sqrt(q))][::sign]
        back: Function = np.positive if self.kind == "difference" else np.exp
        if self.kind != "difference":
            ends = [np.log(np.clip(end, 1e-300, 1e300)) for end in ends]
        tolerance = 1e-11 * float(np.min(ends[1] - ends[0]))

        def gap(t: Real, q: Real) -> Real:
            return sign * np.log(tail(back(t)) / q)

        return back(solve(gap, ends[0], ends[1], q, tolerance=tolerance))

    def _opposite(self, q: Real, sign: int) -> Real:
        """Return the contrast of A's quantile in one tail with B's in the other."""
        if sign == 1:
            return self._kind.of(self.first.ppf(q), self.second.isf(q))
        return self._kind.of(self.first.isf(q), self.second.ppf(q))

    def _support(self) -> tuple[Real, Real]:
        return self._ends

    @cached_property
    def _ends(self) -> tuple[Real, Real]:
        with np.errstate(all="ignore"):
            low, high = self._kind.of(np.array(self.first.support()), self._knots[1][:-3:-1])
        return low, high

    def _grid(self) -> Array:
        with np.errstate(all="ignore"):
            sides = [self._opposite(_TAILS, sign) for sign in (1, -1)]
        return np.concatenate([*sides, self._support()])

    def _hpd(self, level: float) -> Region:
        """Hold the density level over the last 1e-13 of each tail, where the integral is rough."""
        grid = self.grid()
        first, last = grid[2], grid[-3]
        return of_any_shape(
            lambda z: self.logpdf(np.clip(z, first, last)), self.cdf, self.ppf, grid, level
        )

    def _raw_moment(self, power: int) -> float:
        """Return E(Z^power) for a ratio, as a product of two expectations."""
        odds = self.kind == "odds ratio"
        try:
            return _moment(self.first, power, odds) * _moment(self.second, -power, odds)
        except NoAnswerError:
            return np.inf

    def _mean(self) -> Real:
        if self.kind == "difference":
            return self.first.mean() - self.second.mean()
        return self._raw_moment(1)

    def _var(self) -> Real:
        if self.kind == "difference":
            return self.first.var() + self.second.var()
        square = self._raw_moment(2)
        return square if square == np.inf else max(square - self._mean() ** 2, 0)

    def _rvs(self, size: tuple[int, ...], rng: np.random.Generator) -> Real:
        return self._kind.of(self.first.rvs(size, rng=rng), self.second.rvs(size, rng=rng))


def _moment(law: Distribution, power: int, odds: bool) -> float:
    """Return E(X^power), or that of the odds X / (1 - X). A beta's is B(a + j, b + k) / B(a, b)."""
    if not isinstance(law, Beta):
        return float(law.expect(lambda x: (x / (1 - x) if odds else x) ** power))
    j, k = power, -power * odds
    if law.a + j <= 0 or law.b + k <= 0:
        return np.inf
    return float(poch(law.a, j) * poch(law.b, k) / poch(law.a + law.b, j + k))
