"""A distribution given by any log-density, normalised numerically."""

import numpy as np
from scipy.special import xlogy

from bothways import inputs
from bothways.arrays import Array, Function, Real, frozen
from bothways.distributions.base import Distribution
from bothways.errors import ImproperError, InputError, NoMassError
from bothways.lazy import cached_property
from bothways.numerics.integral import NODES, WEIGHTS, Integral

_MOST_TAILS = 8  # integrated in one call; for more, 1e-9 of the whole mass is the accuracy


class Density(Distribution):
    """p(x) = exp(log_kernel(x)) / Z on `support`, with Z found by integration.

    `log_kernel` takes an array. Probabilities are right to about 1e-9, whatever the units. If Z
    is infinite the distribution is improper, and can still serve as a prior. Name in `near` any
    spike or narrow range that the kernel's shape elsewhere does not lead to.

    >>> d = Density(lambda x: 2 * np.log(x) - x, support=(0, None))
    >>> round(d.mean(), 8), round(float(np.exp(d.log_normaliser)), 8)
    (3.0, 2.0)
    """

    def __init__(
        self,
        log_kernel: Function,
        support: tuple[float | None, float | None] = (None, None),
        *,
        near: Real = (),
        name: str = "Density",
    ) -> None:
        self._kernel = inputs.elementwise(log_kernel, "log_kernel")
        self._bounds = inputs.bounds(support, "support")
        self.near = frozen(inputs.numbers(near, "near"))
        self._name = name

    @property
    def proper(self) -> bool:
        """Whether the total mass is finite. An improper law can serve only as a prior."""
        return isinstance(self._outcome, Integral)

    @property
    def log_normaliser(self) -> float:
        """The logarithm of Z, the integral of the kernel."""
        return self._integral.log_total

    def require_proper(self) -> None:
        """Raise `ImproperError`, saying where the mass escapes, unless the total is finite."""
        if not self.proper:
            raise ImproperError(f"{self} is improper: {self._outcome}.")

    def __repr__(self) -> str:
        return f"{self._name} on ({self._bounds[0]:g}, {self._bounds[1]:g})"

    @cached_property
    def _outcome(self) -> Integral | str:
        try:
            return Integral(self._log_kernel, *self._bounds, self.near)
        except ImproperError as reason:
            return str(reason)

    @property
    def _integral(self) -> Integral:
        self.require_proper()
        assert isinstance(self._outcome, Integral)
        return self._outcome

    def _support(self) -> tuple[Real, Real]:
        return self._bounds

    def _log_kernel(self, x: Real) -> Real:
        """Call the user's function, only ever with a flat array of points in the support."""
        return self._kernel(np.clip(np.ravel(x), *self._bounds)).reshape(np.shape(x)) + 0

    def _on_support(self, formula: Function, x: Real) -> Real:
        def with_limits(x: Real) -> Real:
            # 0 log 0 and its like are NaN on a bound: take the value just inside.
            value, (low, high) = formula(x), self._bounds
            gaps = np.maximum(np.nan_to_num(np.spacing(np.abs([low, high]))), 1e-300)
            for steps in 1, 2**12, 2**24:
                if not np.isnan(value).any():
                    break
                inner = np.clip(x, low + steps * gaps[0], high - steps * gaps[1])
                value = np.where(np.isnan(value), formula(inner), value)
            return value

        value = super()._on_support(with_limits, x)
        if np.isnan(value).any():
            where = np.ravel(x)[np.isnan(np.ravel(value))][0]
            raise InputError(f"log_kernel is NaN at {where:g}. Return -inf where p(x) is 0.")
        return value

    def _logpdf(self, x: Real) -> Real:
        return self._log_kernel(x) - self.log_normaliser

    def _cdf(self, x: Real) -> Real:
        return self._integral.share_below(x)

    def _sf(self, x: Real) -> Real:
        share = np.array(1 - self._cdf(x))
        # Subtracting from 1 loses a small tail's digits, so integrate that afresh.
        for index in map(tuple, np.argwhere(share < 1e-7)[:_MOST_TAILS]):
            share[index] = self._moment(0, 0, float(np.asarray(x)[index]), self._bounds[1])
        return share

    def _ppf(self, q: Real) -> Real:
        return self._integral.point_above(q)

    def _grid(self) -> Array:
        edges = self._integral.edges
        inner = edges[:-1, None] + np.diff(edges)[:, None] * (NODES[1::3] + 1) / 2
        return np.concatenate([edges, inner.ravel(), self._bounds])

    def _quadrature(self, fineness: int) -> tuple[Array, Array]:
        """Use Gauss-Legendre nodes on the integral's own panels, and one node for each tail."""
        edges = self._integral.edges
        cuts = np.linspace(edges[:-1], edges[1:], 2**fineness + 1, axis=1)
        half = np.diff(cuts)[..., None] / 2
        values = (cuts[:, :-1, None] + half * (NODES + 1)).ravel()
        weights = (half * WEIGHTS).ravel() * self.pdf(values)
        tails = [self.cdf(edges[0]), self.sf(edges[-1])]
        return np.append(values, edges[[0, -1]]), np.append(weights, tails)

    def _moment(self, centre: float, power: int, low: float, high: float) -> float:
        """Integrate |x - centre|^power p(x) from low to high."""
        if low >= high:
            return 0.0
        try:
            area = Integral(
                lambda x: xlogy(power, np.abs(x - centre)) + self._log_kernel(x),
                *(low, high),
                near=self._integral.edges,
            )
        except ImproperError:
            return np.inf
        except NoMassError:
            return 0.0
        return float(np.exp(area.log_total - self.log_normaliser))

    @cached_property
    def _first_moment(self) -> float:
        (low, high), centre = self._bounds, self.median()
        if centre - low < 1e-3 * (self.ppf(0.9) - low):  # the mass crowds against the bound
            centre = low
        return centre + self._moment(centre, 1, centre, high) - self._moment(centre, 1, low, centre)

    def _mean(self) -> Real:
        return self._first_moment

    def _var(self) -> Real:
        mean = self._first_moment
        return self._moment(mean, 2, *self._bounds) if np.isfinite(mean) else abs(mean)
