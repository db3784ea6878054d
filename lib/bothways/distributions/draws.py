"""A distribution known only through a sample from it."""

from dataclasses import replace

import numpy as np
import scipy

from bothways import inputs
from bothways.arrays import Array, Function, Real, frozen
from bothways.distributions.base import Distribution
from bothways.distributions.region import Region
from bothways.errors import InputError, NoAnswerError
from bothways.lazy import cached_property

_CELLS = 1024


class Draws(Distribution):
    """Equally likely `values`, or weighted ones, from a continuous distribution on `support`.

    Probabilities, quantiles and moments are those of the sample. The density is a kernel
    estimate, which is good for a picture and no more.

    >>> Draws([1, 2, 3, 10], weights=[2, 1, 1, 0]).mean()
    1.75
    """

    def __init__(
        self, values: Real, weights: Real = None, support: tuple[Real, Real] = (None, None)
    ) -> None:
        self._bounds = inputs.bounds(support, "support")
        domain = replace(inputs.between(*self._bounds), any_size=True)  # a tail can be very heavy
        self.values: Array = frozen(inputs.sample(values, "values", domain))
        weights = np.ones(len(self.values)) if weights is None else weights
        weights = inputs.vector(weights, "weights", inputs.NON_NEGATIVE)
        if weights.shape != self.values.shape or not weights.any():
            raise InputError(f"Give {len(self.values)} weights, one for each value, not all 0.")
        self.weights: Array = frozen(weights / weights.max() / (weights / weights.max()).sum())

    def __repr__(self) -> str:
        return f"Draws({len(self.values):,} values)"

    @cached_property
    def _sorted(self) -> tuple[Array, Array]:
        """The values that have weight, in order, and the weight up to and including each."""
        order = np.flatnonzero(self.weights)
        order = order[np.argsort(self.values[order])]
        total = np.cumsum(self.weights[order])
        return self.values[order], total / total[-1]

    @cached_property
    def _smoothed(self) -> tuple[Array, Array]:
        """Points and density. Smoothing is on a scale that pulls long tails in."""
        first, lower, centre, upper, last = self.ppf(np.array([1e-12, 0.25, 0.5, 0.75, 1 - 1e-12]))
        spread = (upper - lower) or self.std()
        if centre + spread / 2 == centre:
            raise NoAnswerError(f"All the draws equal {centre:g}, so they have no density.")
        ends = np.clip([first - spread / 2, last + spread / 2], *self._bounds)
        start, stop = np.arcsinh((ends - centre) / spread)
        edges = np.linspace(start, stop, _CELLS + 1)
        t = np.arcsinh((self.values - centre) / spread).clip(edges[0], edges[-1])
        width = edges[1] - edges[0]
        masses = np.histogram(t, _CELLS, (edges[0], edges[-1]), weights=self.weights)[0]
        # Silverman's rule, scaled by the tightest third of the sample so that it suits two peaks.
        starts = np.linspace(1e-9, 2 / 3 - 1e-9, 40)
        tight = np.diff(np.arcsinh((self.ppf([starts, starts + 1 / 3]) - centre) / spread), axis=0)
        bandwidth = min(0.7, tight.min() or 0.7) * (self.weights @ self.weights) ** 0.2
        heights = scipy.ndimage.gaussian_filter1d(masses, max(bandwidth / width, 1), mode="reflect")
        middles = (edges[:-1] + edges[1:]) / 2
        x = np.concatenate([ends[:1], centre + spread * np.sinh(middles), ends[1:]])
        return x, np.pad(heights / (width * spread * np.cosh(middles)), 1, "edge")

    def _support(self) -> tuple[Real, Real]:
        return self._bounds

    def _logpdf(self, x: Real) -> Real:
        return np.log(np.interp(x, *self._smoothed, left=0, right=0))

    def _cdf(self, x: Real) -> Real:
        values, total = self._sorted
        count = np.searchsorted(values, x, side="right")
        return np.where(count > 0, total[count - 1], 0)

    def _ppf(self, q: Real) -> Real:
        values, total = self._sorted
        return values[np.searchsorted(total[:-1], q * (1 - 1e-12))]

    def _mean(self) -> Real:
        return self.values[0] + (self.values - self.values[0]) @ self.weights

    def _var(self) -> Real:
        return (self.values - self._mean()) ** 2 @ self.weights

    def _mode(self) -> Real:
        return self._smoothed[0][self._smoothed[1].argmax()]

    def _grid(self) -> Array:
        return self._smoothed[0][np.r_[0 : _CELLS + 2 : 4, -1]]

    def _quadrature(self, fineness: int) -> tuple[Array, Array]:
        return self.values, self.weights

    def _expect(self, f: Function) -> float:
        values, weights = self.quadrature()
        return float(np.sum(inputs.numbers(f(values), "f(values)") * weights))

    def _hpd(self, level: float) -> Region:
        """Return several pieces only if clear valleys part them, else the shortest interval."""
        values, total = self._sorted
        if values[0] < values[-1] and len(pieces := self._pieces(level)) > 1:
            return Region(pieces, level)
        before = np.append(0, total[:-1])
        stops = np.searchsorted(total, before + level - 1e-12)
        starts = np.flatnonzero(stops < len(values))
        best = starts[np.argmin(values[stops[starts]] - values[starts])]
        return Region.between(values[best], values[stops[best]], level)

    def _pieces(self, level: float) -> Array:
        values, total = self._sorted
        weights, heights = np.diff(total, prepend=0), self.pdf(values)
        # The estimate is ragged, so a run of values ends only at a valley well below the line.
        order = np.argsort(-heights)
        line = heights[order[np.searchsorted(np.cumsum(weights[order])[:-1], level)]]
        x, density = self._smoothed
        hill = np.cumsum(density < 0.6 * line)[np.searchsorted(x, values).clip(max=len(x) - 1)]
        pieces = []
        for label in np.unique(hill[heights >= line]):
            on = np.flatnonzero((hill == label) & (heights >= line))
            if weights[on].sum() > 0.01:
                pieces.append(values[on[[0, -1]]])
        return np.array(pieces)
