"""Lindley's approximation: the normal, skewed by the next term of the Taylor series."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bothways import inputs
from bothways.approximation.normal import PeakFit, carried_back, peaked_target
from bothways.arrays import Array, Real
from bothways.distributions import Density, Distribution
from bothways.errors import ConvergenceError
from bothways.fits.functions import on_points
from bothways.lazy import cached_property
from bothways.numerics.derivatives import derivatives


def third_order(
    model: Any, x: Any = None, *, transform: bool = True, check: bool = True
) -> "ThirdOrderFit":
    """Return the normal approximation times 1 + t(theta) / 6, where t is the cubic term.

    `mean` and `expect` use Lindley's formula, whose error is O(1 / n^2). The product goes
    negative in one tail, so the marginal densities are cut off there and rescaled. The
    arguments are those of `normal_approximation`.

    >>> from bothways import Gamma
    >>> round(third_order(Gamma(shape=10, rate=2), transform=False).mean(), 5)
    5.0
    """
    inputs.switches(transform=transform, check=check)
    return ThirdOrderFit(peaked_target(model, x, transform, check), "Third-order approximation")


class ThirdOrderFit(PeakFit):
    """Below, z is the free point standardised, and T holds the third derivatives in z."""

    def expect(self, f: Callable[..., Real]) -> float:
        """Return E f = f + (sum of f_ii + sum of f_i T_ijj) / 2, with derivatives at the mode."""
        at, box, peak = on_points(f, self.parameters), self._target.box, self._peak

        def in_z(z: Array) -> Real:
            return at(box.from_free(peak.centre + z @ peak.root.T))

        origin = np.zeros((1, len(self.names)))
        gradient, hessian = derivatives(in_z, origin, -1, 1, mixed=False)
        value = in_z(origin)[0] + np.trace(hessian[0]) / 2 + gradient[0] @ self._shift
        if not np.isfinite(value):
            raise ConvergenceError("f must be smooth and finite around the mode.")
        return float(value)

    @cached_property
    def _third(self) -> Array:
        """T, from how the Hessian changes over short steps along each axis."""
        peak, size = self._peak, len(self.names)
        z = np.concatenate([step * np.eye(size) for step in (0.02, -0.02, 0.04, -0.04)])
        _, hessians = derivatives(lambda z: self._target.free(peak.centre + z @ peak.root.T), z)
        a, b, c, d = hessians.reshape(4, size, size, size)
        third = (8 * (a - b) - (c - d)) / (12 * 0.02)
        if not np.isfinite(third).all():
            raise ConvergenceError("The posterior has no third derivative at its mode.")
        return np.asarray(third)

    @cached_property
    def _shift(self) -> Array:
        """The mean of z."""
        return np.asarray(np.einsum("ijj->i", self._third) / 2)

    def _mean(self) -> Array:
        box, peak, h = self._target.box, self._peak, 1e-4
        slope = np.exp(box.log_slopes(peak.centre))
        bend = (box.log_slopes(peak.centre + h) - box.log_slopes(peak.centre - h)) / (2 * h)
        shift = peak.root @ self._shift + bend * self._sd**2 / 2
        return box.from_free(peak.centre) + slope * shift

    def _marginal(self, i: int) -> Distribution:
        centre, sd = self._peak.centre[i], self._sd[i]
        along = self._peak.root[i] / sd
        cubic = np.einsum("ijk,i,j,k->", self._third, along, along, along) / 6
        linear = along @ self._shift - 3 * cubic

        def log_kernel(u: Array) -> Real:
            z = (u - centre) / sd
            return -(z**2) / 2 + np.log(np.maximum(1 + linear * z + cubic * z**3, 0))

        near = centre + sd * np.linspace(-9, 9, 73)
        free = Density(log_kernel, (near[0], near[-1]), near=near, name="Skewed normal")
        return carried_back(free, self._target.box.only(i))
