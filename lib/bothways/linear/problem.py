"""A generalised linear model's log-likelihood, in coordinates that make it easy to climb.

The columns of X are first made orthonormal, by the same QR factorisation as in least squares. The
information matrix is then well conditioned whatever the units and origin of the predictors.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import scipy

from bothways.arrays import Array
from bothways.lazy import cached_property
from bothways.linear.design import Design
from bothways.linear.responses import Response
from bothways.linear.restriction import Restriction
from bothways.linear.squares import Squares
from bothways.linear.triangles import blocks
from bothways.numerics.threads import on_one_thread

# The height of the log-likelihood, its slope, and its curvature with the sign changed.
Measures = tuple[float, Array, Array]


class Peak(NamedTuple):
    """A maximum, the log-likelihood's `kernel` there, and F with F F' the inverse curvature."""

    centre: Array
    factor: Array
    kernel: float


class Penalty(NamedTuple):
    """Half the squared length of rows @ gamma - target is taken from the log-likelihood."""

    rows: Array
    target: Array


@dataclass(frozen=True)
class Problem:
    """eta = offset + gamma @ z, where the coefficients are beta = origin + basis @ gamma."""

    response: Response
    z: Array
    y: Array
    trials: Array
    offset: Array
    origin: Array
    basis: Array
    guess: Array | None = None

    @classmethod
    def of(cls, response: Response, design: Design, squares: Squares) -> "Problem":
        """Change to coordinates in which the columns have a mean square of 1, trial by trial."""
        count, size = len(design.y), len(design.layout.names)
        trials = design.extras["trials"] if "trials" in design.extras else np.ones(count)
        offset = offset_in(design.extras, count)
        if squares.full_rank:
            basis = squares.shifted_inverse * trials.sum() ** 0.5
        else:  # only a prior can part the columns, so they are merely scaled
            lengths = np.linalg.norm(squares.triangle[:, :-1], axis=0)
            basis = np.diag(trials.sum() ** 0.5 / np.where(lengths > 0, lengths, 1))
        z = np.empty((size, count))
        for rows, shifted in squares.shifted_rows(design.x):
            np.matmul(basis.T, shifted, out=z[:, rows])
        return cls(response, z, design.y, trials, offset, np.zeros(size), squares.unshift(basis))

    @cached_property
    def mean(self) -> float:
        """The overall mean, kept away from the edge of its range."""
        return float(self.response.smoothed(self.y.sum(), self.trials.sum()))

    @cached_property
    def unit(self) -> float:
        """A large change in eta."""
        return self.response.unit(self.mean)

    @cached_property
    def longest_square(self) -> float:
        """The greatest squared length of an observation's predictors, in these coordinates."""
        return float(np.maximum.reduce(np.einsum("ji,ji->i", self.z, self.z)))

    def given(self, null: Restriction, peak: Peak | None = None) -> "Problem":
        """Return the problem with the freedom that a hypothesis leaves.

        The whole problem's `peak` supplies a guess: the top of its parabola within the hypothesis.
        """
        rows, count = null.rows @ self.basis, len(null)
        q, r = np.linalg.qr(rows.T, mode="complete")
        gaps = null.values - null.rows @ self.origin
        start = q[:, :count] @ scipy.linalg.solve_triangular(r[:count], gaps, trans="T")
        free, guess = q[:, count:], None
        if peak is not None:
            move = np.linalg.lstsq(rows @ peak.factor, gaps - rows @ peak.centre)[0]
            guess = (peak.centre + peak.factor @ move) @ free
        return replace(
            self,
            z=free.T @ self.z,
            offset=self.offset + start @ self.z,
            origin=self.origin + self.basis @ start,
            basis=self.basis @ free,
            guess=guess,
        )

    def eta(self, gamma: Array) -> Array:
        """Return the linear predictor."""
        return self.offset + gamma @ self.z

    def coefficients(self, gamma: Array) -> Array:
        """Return beta."""
        return self.origin + gamma @ self.basis.T

    def measure(self, gamma: Array, penalty: Penalty | None, observed: bool = False) -> Measures:
        """Return the height, the slope and the expected (or `observed`) curvature."""
        response, link = self.response, self.response.link
        height, slope, curvature = 0.0, np.zeros(len(gamma)), np.zeros((len(gamma), len(gamma)))
        bounded = link.bounded
        for z, y, trials, offset in self.runs():
            eta = offset + gamma @ z
            if bounded and not link.allows(eta).all():
                return -np.inf, slope, curvature
            kernel, scores, weights = response.together(eta, y, trials)
            if observed:
                nudge = 1e-6 * np.minimum(self.unit, np.minimum(eta - link.low, link.high - eta))
                bends = (scores - response.slopes(eta + nudge, y, trials)[0]) / nudge
                weights = np.maximum(bends, weights / 100)
            height += kernel
            slope += z @ scores
            curvature += weighted_square(z, weights)
        if penalty is not None:
            gap = penalty.rows @ gamma - penalty.target
            height, slope = height - float(gap @ gap) / 2, slope - gap @ penalty.rows
            curvature += penalty.rows.T @ penalty.rows
        return height, slope, curvature

    def runs(self) -> Iterable[tuple[Array, Array, Array, Array]]:
        """Return z, y, trials and offset, in runs short enough to stay in the cache."""
        return self._runs if len(self._runs) == 1 else on_one_thread(self._runs)

    @cached_property
    def _runs(self) -> list[tuple[Array, Array, Array, Array]]:
        runs = blocks(len(self.y), len(self.z) // 2 + 1)
        return [(self.z[:, r], self.y[r], self.trials[r], self.offset[r]) for r in runs]


def weighted_square(z: Array, weights: Array) -> Array:
    """Return z W z'. A matrix times its own transpose takes half the usual work."""
    scaled = z * np.sqrt(weights)
    return scaled.dot(scaled.T)


def offset_in(extras: dict[str, Array], count: int) -> Array:
    """Return each row's offset: as given, or the log of its exposure, or 0."""
    if "exposure" in extras:
        return np.log(extras["exposure"])
    return extras["offset"] if "offset" in extras else np.zeros(count)
