"""One object gives both a test and its interval, so that the two cannot disagree.

The interval is the set of null values that the test does not reject.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import copysign, exp, inf

import numpy as np
from scipy.special import ndtr, ndtri

from bothways.arrays import Array, Real
from bothways.distributions import Distribution, Region
from bothways.numerics.roots import from_first, refine
from bothways.testing.hypothesis import Hypothesis

_STRIDES = [2**k + 0.5 for k in range(1, 40)]


class Pivot(ABC):
    """The p-values of every possible null value."""

    @abstractmethod
    def pvalues(self, null: float) -> tuple[float, float]:
        """Return the p-values against the alternatives "less" and "greater"."""

    @abstractmethod
    def limits(self, below: float, above: float) -> tuple[float, float]:
        """Return the null values at which those p-values are `above` and `below`."""

    def interval(self, level: float, hypothesis: Hypothesis) -> Region:
        """Return the confidence interval, which is one-sided if the alternative is."""
        return Region.between(*self.limits(*hypothesis.tails(level)), level)

    def covers(self, values: Array, level: float, hypothesis: Hypothesis) -> Real:
        """Say whether the confidence interval holds each value."""
        return self.interval(level, hypothesis).contains(values)


@dataclass
class Exact(Pivot):
    """The p-values are tail areas of distributions over the parameter: `lower` and `upper`.

    For continuous data the two are one. For counts they differ, since both tails include the
    count seen. None stands for a count at the end of its range, which rules nothing out there.

    >>> from bothways import Beta
    >>> five_of_six = Exact(Beta(a=5, b=2), Beta(a=6, b=1))
    >>> round(five_of_six.pvalues(0.5)[1], 6)
    0.109375
    """

    lower: Distribution | None
    upper: Distribution | None
    bounds: tuple[float, float] = (-np.inf, np.inf)

    def pvalues(self, null: float) -> tuple[float, float]:
        """Return the p-values against the alternatives "less" and "greater"."""
        less = 1.0 if self.upper is None else self.upper.sf(null)
        return less, 1.0 if self.lower is None else self.lower.cdf(null)

    def limits(self, below: float, above: float) -> tuple[float, float]:
        """Return quantiles of the two distributions."""
        low = self.bounds[0] if self.lower is None else self.lower.ppf(below)
        return low, self.bounds[1] if self.upper is None else self.upper.isf(above)

    def interval(self, level: float, hypothesis: Hypothesis) -> Region:
        """Return the confidence interval. With one distribution, it is that one's own."""
        law = self.lower
        if law is not None and law is self.upper and hypothesis.alternative == "two-sided":
            return law.interval(level)
        return super().interval(level, hypothesis)


@dataclass
class Signed(Pivot):
    """`z(null)` is standard normal under that null, and falls as the null value rises.

    The search for a limit starts at `centre`, inside the bounds, in strides of about `step`.

    >>> low, high = Signed(lambda null: (5 - null) / 2, centre=5, step=1).limits(0.025, 0.025)
    >>> round(low, 4), round(high, 4)
    (1.0801, 8.9199)
    """

    z: Callable[[float], float]
    centre: float
    step: float
    bounds: tuple[float, float] = (-np.inf, np.inf)

    def pvalues(self, null: float) -> tuple[float, float]:
        """Return the p-values against the alternatives "less" and "greater"."""
        return normal_pvalues(self.z(null))

    def limits(self, below: float, above: float) -> tuple[float, float]:
        """Return where z reaches each normal quantile, or the bound if it never does."""
        start = self.z(self.centre)
        low = self._where(-float(ndtri(below)), start) if below else self.bounds[0]
        return low, self._where(float(ndtri(above)), start) if above else self.bounds[1]

    def covers(self, values: Array, level: float, hypothesis: Hypothesis) -> Real:
        """Say whether the interval holds each value, by testing the few nearest to its limits."""
        if len(values) > 50 or values.min() <= self.bounds[0] or values.max() >= self.bounds[1]:
            return super().covers(values, level, hypothesis)

        def past(target: float) -> Real:
            if abs(target) == inf:
                return np.full(len(values), target > 0)
            return from_first(
                lambda t: self.z(t) <= target, values, self.centre - target * self.step
            )

        below, above = ndtri(hypothesis.tails(level)).tolist()
        return past(-below) & ~past(above)

    def _where(self, target: float, start: float) -> float:
        """Stride outwards from the centre, where z is `start`, until z has passed the target."""
        upwards, inner = start > target, (self.centre, target - start)
        for value in self._strides(upwards):
            outer = value, target - self.z(value)
            if outer[1] >= 0 if upwards else outer[1] <= 0:
                tolerance = 1e-11 * min(self.step, abs(value - inner[0]), abs(value) or 1)
                return refine(lambda x: target - self.z(x), inner, outer, tolerance)
            inner = outer
        return self.bounds[upwards]

    def _strides(self, upwards: bool) -> Iterator[float]:
        """Yield values ever further out. Distances to bounds are multiplied, not added to."""
        behind, ahead = self.bounds if upwards else self.bounds[::-1]
        for length in _STRIDES:
            if abs(ahead) < inf:
                room = self.centre - ahead
                value = ahead + room * exp(-length * min(self.step / abs(room), 1))
            elif abs(behind) < inf:
                room = self.centre - behind
                value = behind + room * exp(min(length * min(self.step / abs(room), 1), 700))
            else:
                value = self.centre + copysign(length * self.step, ahead)
            if not self.bounds[0] + 1e-200 < value < min(self.bounds[1], 1e200):
                return
            yield value


def normal_pvalues(z: float) -> tuple[float, float]:
    """Return the p-values of a standard normal statistic, against "less" and "greater"."""
    return float(ndtr(z)), float(ndtr(-z))
