"""Stand in for a costly, smooth function near its peak, with a polynomial that is as accurate."""

from dataclasses import dataclass

import numpy as np
import scipy

from bothways.arrays import Array, Function, Real

NODES = {1: 33, 2: 17, 3: 13}  # along each axis, by the number of variables
_ROUNDING = 64 * float(np.finfo(float).eps)
_CHECKS = 24


@dataclass(frozen=True)
class Chebyshev:
    """A sum of products of T_k(t) = cos(k arccos t), on the box x = centre + axes @ t, |t| <= 1."""

    centre: Array
    inverse_axes: Array
    coefficients: Array

    @classmethod
    def of(cls, f: Function, centre: Array, axes: Array, size: float = 0) -> "Chebyshev | None":
        """Interpolate f, or return None unless that matches it to rounding at other points too.

        `size` is that of any terms of f which cancel, but whose rounding remains.

        >>> near = Chebyshev.of(lambda x: np.exp(x[..., 0]), np.zeros(1), np.eye(1))
        >>> near(np.array([[0.5], [2]])).round(12).tolist()
        [1.6487212707, nan]
        >>> print(Chebyshev.of(lambda x: np.abs(x[..., 0]), np.zeros(1), np.eye(1)))
        None
        """
        p, count = len(centre), NODES[len(centre)]
        nodes = np.cos(np.pi * (np.arange(count) + 0.5) / count)
        values = f(centre + np.stack(np.meshgrid(*[nodes] * p, indexing="ij"), -1) @ axes.T)
        if not np.isfinite(values).all():
            return None
        coefficients = scipy.fft.dctn(values - values.max()) / count**p
        for axis in range(p):
            np.moveaxis(coefficients, axis, 0)[:1] /= 2
        coefficients.flat[0] += values.max()
        fitted = cls(centre, np.asarray(np.linalg.inv(axes), float), coefficients)
        others = centre + np.random.default_rng(0).uniform(-0.99, 0.99, (_CHECKS, p)) @ axes.T
        error = np.abs(fitted(others) - f(others)).max()
        return fitted if error <= _ROUNDING * (np.abs(values).max() + size) else None

    def __call__(self, points: Array) -> Array:
        """Return the value at each row of `points`; NaN outside the box."""
        count = len(self.coefficients)
        with np.errstate(invalid="ignore"):
            angles = np.arccos((points - self.centre) @ self.inverse_axes.T)
        first, *others = np.cos(angles.T[..., None] * np.arange(count))
        values: Real = first @ self.coefficients.reshape(count, -1)
        for terms in others:
            values = np.einsum("mk,mkj->mj", terms, values.reshape(len(points), count, -1))
        return values[:, 0]
