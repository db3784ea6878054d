"""Least squares by a QR factorisation, taken over blocks of rows so that X is never copied."""

from collections.abc import Iterator

import numpy as np
import scipy

from bothways.arrays import Array, extremes
from bothways.errors import InputError, NoAnswerError
from bothways.lazy import cached_property
from bothways.linear.design import Layout, listed
from bothways.linear.triangles import (
    cholesky_triangle,
    inverse_of,
    shifted_blocks,
    stacked_triangle,
    triangle_of,
    with_room,
)
from bothways.priors.normal_update import Summary

# A column is redundant if the others match it to within two errors. The data's own rounding is
# about 1e-16 of its size. The factorisation's grows with the number of rows, up to that of a few
# blocks, but only as a share of its size once shifted. NIST's Filip problem leaves 1e-10.
_REDUNDANT = 1e-13
_EPSILON = float(np.finfo(float).eps)
_MOST_SUMMED = 100_000
_FEW_ENTRIES = 100_000


class CollinearError(InputError, NoAnswerError):
    """The data cannot tell some coefficients apart."""


class Squares:
    """The triangle of the QR factorisation of [X, y] - origin, with each row times root weight.

    If the model holds a constant, measuring from the first observation changes only that constant.
    It keeps the digits of data that lie far from zero. `log_weights` is the sum of their logs, or
    None if there are no weights.

    `root` is R with R'R = X'WX, and `inverse` is its inverse. `estimate` minimises the sum of
    squares; without `full_rank` it is one of many that do. What is `shifted` is of X - origin.
    """

    def __init__(
        self,
        layout: Layout,
        n: int,
        origin: Array,
        triangle: Array,
        log_weights: float | None = None,
    ) -> None:
        self.layout, self.n, self.origin = layout, n, origin
        self.triangle, self.log_weights = triangle, log_weights
        root, target = triangle[:-1, :-1], triangle[:-1, -1]
        with np.errstate(all="ignore"):
            whole = triangle + np.add.reduce(triangle[:, : layout.constant], 1)[:, None] * origin
            self.root, self._sizes = whole[:-1, :-1], np.hypot.reduce(whole)
            self._require_range()
            self._drift = _EPSILON * min(n, _MOST_SUMMED) * np.hypot.reduce(triangle)
            self.shifted_inverse = inverse_of(root)
            self.inverse = self.unshift(self.shifted_inverse)
            doubt = _REDUNDANT * self._sizes[:-1].dot(np.abs(self.inverse))
            doubt += self._drift[:-1].dot(np.abs(self.shifted_inverse))
            self.full_rank = extremes(doubt)[1] < 1
        if self.full_rank:
            self.shifted_estimate = scipy.linalg.lapack.dtrtrs(root, target)[0]
        else:
            left, values, right = np.linalg.svd(root / self._noise)
            kept = values > max(values[-1], 1)
            self.shifted_estimate = (
                target @ left[:, kept] / values[kept] @ right[kept] / self._noise
            )
        self.estimate = self.unshift(self.shifted_estimate)
        self.estimate[: layout.constant] += origin[-1]

    @classmethod
    def of(
        cls,
        layout: Layout,
        x: Array,
        y: Array,
        weights: Array | None,
        origin: Array | None = None,
        *,
        rough: bool = False,
    ) -> "Squares":
        """Factorise the observations. It can be `rough` if it only serves to choose coordinates.

        >>> from bothways.linear.design import _layout_of
        >>> x, y = np.arange(6.0)[:, None] + 1e9, np.array([1.0, 3, 2, 5, 4, 6])
        >>> round(float(Squares.of(_layout_of(("x",), True, 1), x, y, None).estimate[1]), 10)
        0.8857142857
        """
        width, first = len(layout.names) + 1, int(layout.intercept)
        if origin is None:
            origin = np.zeros(width)
            if layout.constant:
                origin[layout.constant : -1], origin[-1] = x[0, layout.constant - first :], y[0]

        def parts() -> Iterator[Array]:
            for rows, shifted in shifted_blocks(x, origin[first:-1]):
                whole, part = with_room(len(shifted), width, rows.start > 0)
                part[:first], part[first:-1] = 1, shifted.T
                np.subtract(y[rows], origin[-1], out=part[-1])
                if weights is not None:
                    part *= np.sqrt(weights[rows])
                yield whole

        with np.errstate(all="ignore"):
            triangle = cholesky_triangle(parts()) if rough and x.size > _FEW_ENTRIES else None
            triangle = stacked_triangle(parts()) if triangle is None else triangle
        logs = None if weights is None else float(np.log(weights).sum())
        return cls(layout, len(y), origin, triangle, logs)

    def joined(self, x: Array, y: Array, weights: Array | None) -> "Squares":
        """Return the factorisation with further observations."""
        more = Squares.of(self.layout, x, y, weights, self.origin)
        triangle = triangle_of(np.vstack([self.triangle, more.triangle]))
        logs = None if weights is None else (self.log_weights or 0) + (more.log_weights or 0)
        return Squares(self.layout, self.n + more.n, self.origin, triangle, logs)

    @cached_property
    def residual_squares(self) -> float:
        """The least sum of squares. What rounding alone would leave counts as 0."""
        left = abs(self.triangle[-1, -1])
        if not self.full_rank:
            left = np.linalg.norm(
                self.triangle[:, -1] - self.triangle[:, :-1] @ self.shifted_estimate
            )
        errors = 2 * _EPSILON * self._sizes + self._drift / 4
        noise = errors[-1] + np.abs(self.shifted_estimate).dot(errors[:-1])
        return float(left**2) if left > noise else 0.0

    @property
    def total_squares(self) -> float:
        """The sum of squares about the mean, or about 0 if the model holds no constant."""
        target = self.triangle[:, -1]
        if self.layout.constant:
            ones = self.triangle[:, : self.layout.constant].sum(axis=1)
            target = target - ones * (ones @ target) / (ones @ ones)
        return (
            float(target @ target) if np.abs(target).max() > 2 * _EPSILON * self._sizes[-1] else 0.0
        )

    @property
    def summary(self) -> Summary:
        """What the normal-gamma update needs."""
        return Summary(self.n, self.estimate, self.root, self.residual_squares)

    def gaps(self, rows: Array, values: Array) -> Array:
        """Return rows @ estimate - values, with the origin of y cancelled before it can round."""
        level = self.origin[-1] * rows[:, : self.layout.constant].sum(axis=1)
        return (level - values) + rows @ self.unshift(self.shifted_estimate)

    def unshift(self, coefficients: Array) -> Array:
        """Turn coefficients of X - origin into coefficients of X."""
        moved = coefficients.copy()
        moved[: self.layout.constant] -= self.origin[:-1].dot(coefficients)
        return moved

    def shifted_rows(self, x: Array) -> Iterator[tuple[slice, Array]]:
        """Yield the transpose of X - origin, a block of rows at a time."""
        first, width = int(self.layout.intercept), len(self.root)
        for rows, shifted in shifted_blocks(x, self.origin[first:-1]):
            part = np.empty((width, len(shifted)))
            part[:first], part[first:] = 1, shifted.T
            yield rows, part

    def require_full_rank(self) -> None:
        """Raise an error that names the columns which depend on each other."""
        if self.full_rank:
            return
        names, remedy = self.layout.names, "or give a proper prior for the Bayesian side."
        if self.n < len(names):
            raise CollinearError(
                f"{len(names)} coefficients cannot be estimated from {self.n} observations. "
                f"Use fewer terms, {remedy}"
            )
        _, values, vectors = np.linalg.svd(self.root / self._noise)
        idle = np.abs(vectors[values <= max(values[-1], 1)]).max(axis=0)
        tied = listed([names[j] for j in np.flatnonzero(idle > 1e-6 * idle.max())])
        fault = f"The columns {tied} are collinear: one is a combination of the others"
        if not self.root[:, idle > 1e-6 * idle.max()].any():
            fault = f"Every entry of {tied} is 0"
        raise CollinearError(f"{fault}, so least squares has no single answer. Drop one, {remedy}")

    def _require_range(self) -> None:
        """Refuse columns so large or small that their variances could not be held."""
        for name, size in zip((*self.layout.names, "y"), self._sizes.tolist(), strict=True):
            if not (1e-70 < size < 1e70 or size == 0):
                raise InputError(f"{name} is of size {size:.1g}, beyond 1e±70. Change its units.")

    @property
    def _noise(self) -> Array:
        """How far each column of X could be in error."""
        noise = (_REDUNDANT * self._sizes + self._drift)[:-1]
        return np.where(noise > 0, noise, 1)
