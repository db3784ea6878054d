"""A generalised linear model's log-likelihood at many points near its peak."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bothways.arrays import Array
from bothways.lazy import cached_property
from bothways.linear.problem import Peak, Problem
from bothways.linear.responses import Response
from bothways.linear.triangles import blocks
from bothways.numerics.threads import on_one_thread

_FEW_ROWS = 2000
_FAR = 4.0  # posterior sds, at which a row's departure from its parabola is measured
_ERROR = 0.2  # the standard error there of the thinned rows' sum; near the peak it is about 0.01
_ROUGH = 3.0  # the same, for a sum that only has to guide the draws
_TILE = 16_000
_GOLDEN = (5**0.5 - 1) / 2


class Quadratic(NamedTuple):
    """height + u @ slope - u @ curvature @ u / 2."""

    height: float
    slope: Array
    curvature: Array

    def at(self, u: Array) -> Array:
        """Return the value for each row of u."""
        return self.height + u @ self.slope - ((u @ self.curvature) * u).sum(axis=1) / 2


@dataclass(frozen=True)
class Kernel:
    """The sum of the rows' kernels where gamma = peak + factor @ u, so that eta = centre + u @ z.

    In a large sample most rows' eta hardly varies over the posterior. Over that range a parabola
    follows the row's kernel closely, and those parabolas add up to one quadratic form, `calm`.

    With a rare outcome every eta varies, but most rows weigh very little. These are thinned: a row
    that is kept stands for `counts` of them, and `mend` adds what that does to their parabolas.
    """

    response: Response
    centre: Array
    z: Array
    y: Array
    trials: Array
    counts: Array
    calm: Quadratic
    mend: Quadratic | None = None

    @classmethod
    def of(cls, problem: Problem, peak: Peak, trusted: bool, rough: bool = False) -> "Kernel":
        """Split the rows. Unless the peak is `trusted` to describe the posterior, keep them all."""
        response, y, trials = problem.response, problem.y, problem.trials
        centre, z, size = problem.eta(peak.centre), peak.factor.T @ problem.z, len(peak.centre)
        if len(y) <= _FEW_ROWS or not trusted:
            nothing = Quadratic(0, np.zeros(size), np.zeros((size, size)))
            return cls(response, centre, z, y, trials, np.ones(len(y)), nothing)
        edge = np.minimum(centre - response.link.low, response.link.high - centre)
        room = edge / 2 if response.link.bounded else np.full(len(y), problem.unit)
        sd = np.maximum(np.sqrt(np.einsum("ji,ji->i", z, z)), 1e-5 * room)
        calm = sd < room * np.clip(0.03 * size**0.5, 0.03, 0.08)

        def kernel(sds: float) -> Array:
            return response.kernel(centre + sds * sd, y, trials)

        # Through the three Gauss-Hermite points, the parabola has the right mean and mean slope.
        with np.errstate(all="ignore"):
            low, middle, high = (kernel(k * 3**0.5) for k in (-1, 0, 1))
            slope, bend = (high - low) / (12**0.5 * sd), (2 * middle - low - high) / (3 * sd**2)
            gaps = [
                kernel(k) - middle - k * sd * (slope - k * sd * bend / 2) for k in (-_FAR, _FAR)
            ]

        def parabolas(times: Array) -> Quadratic:
            rows = np.flatnonzero(times)
            part = z[:, rows] * times[rows]
            curvature = (part * bend[rows]) @ z[:, rows].T
            return Quadratic(float(times[rows] @ middle[rows]), part @ slope[rows], curvature)

        counts = 1.0 * ~calm
        light = ~calm & (edge > 2 * _FAR * sd) & np.isfinite(gaps).all(axis=0)
        mend = None
        if light.sum() > _FEW_ROWS:
            counts[light] = _thinned(np.abs(gaps).max(axis=0)[light], _ROUGH if rough else _ERROR)
            mend = parabolas(light * (1 - counts))
        kept = counts > 0
        rest = centre[kept], z[:, kept], y[kept], trials[kept], counts[kept]
        return cls(response, *rest, parabolas(1.0 * calm), mend)

    def at(self, u: Array) -> Array:
        """Return the sum for each row of u."""
        link, total = self.response.link, self.calm.at(u)
        if self.mend is not None:  # it need not be concave, so far from the peak it is held level
            limit = 2 * _FAR + u.shape[1] ** 0.5
            total += self.mend.at(u * limit / np.linalg.norm(u, axis=1)[:, None].clip(limit))
        for some, rows, eta in self._tiles(u):
            total[some] += self.response.totals(
                eta, self.y[rows], self.trials[rows], self.counts[rows]
            )
            if link.bounded:
                total[some][~link.allows(eta).all(axis=1)] = -np.inf
        return total

    def gradient(self, u: Array) -> Array:
        """Return the slopes of the sum for each row of u, leaving out the bend of `mend`."""
        total = self.calm.slope - u @ self.calm.curvature
        total += 0 if self.mend is None else self.mend.slope
        for some, rows, eta in self._tiles(u):
            scores = self.response.scores(eta, self.y[rows], self.trials[rows])
            total[some] += scores @ self._counted_z[rows]
        return total

    def _tiles(self, u: Array) -> Iterator[tuple[slice, slice, Array]]:
        """Yield eta in pieces small enough to stay in the processor's cache."""
        for rows in blocks(len(self.y), 64):
            centre, z = self.centre[rows], np.ascontiguousarray(self.z[:, rows])
            size = _TILE // len(centre)
            for some in on_one_thread([slice(i, i + size) for i in range(0, len(u), size)]):
                yield some, rows, centre + u[some] @ z

    @cached_property
    def _counted_z(self) -> Array:
        return np.ascontiguousarray((self.z * self.counts).T)


def _thinned(sizes: Array, error: float) -> Array:
    """Return 0 for a row left out, and for a row kept, 1 over its chance of being kept.

    The chance is in proportion to size, so the sum's variance is under sum(sizes)^2 / wanted.
    Multiples of the golden ratio spread the choice evenly, and need no seed.
    """
    total = max(sizes.sum(), 1e-300)
    wanted = max(min(total / error, 1e9) ** 2, _FEW_ROWS / 2)
    chances = np.minimum(sizes / total * wanted, 1)
    kept = np.arange(1, len(sizes) + 1) * _GOLDEN % 1 < chances
    return kept / np.where(kept, chances, 1)
