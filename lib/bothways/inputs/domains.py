"""The sets that numbers are checked against."""

import sys
from dataclasses import dataclass
from functools import cache
from math import inf, nextafter, ulp

import numpy as np

from bothways.arrays import Array, Real, extremes

_LARGEST = sys.float_info.max


@dataclass(frozen=True)
class Domain:
    """The numbers from `low` to `high`, both included, and how a message describes them."""

    words: str
    low: float = -_LARGEST
    high: float = _LARGEST
    whole: bool = False
    any_size: bool = False  # data are otherwise refused if floats cannot hold their squares

    def holds(self, values: Real) -> Real:
        """Say whether each value belongs. NaN never does."""
        inside = (values >= self.low) & (values <= self.high)
        return inside & (np.floor(values) == values) if self.whole else inside

    def holds_all(self, values: Array) -> bool:
        """Say whether every value belongs. The extremes decide, and a NaN makes both NaN."""
        if self is REAL or not values.size:
            return bool(np.count_nonzero(np.isfinite(values)) == values.size)
        least, most = extremes(values)
        if not self.low <= least <= most <= self.high:
            return False
        if not self.whole or values.dtype.kind != "f":
            return True
        return not np.count_nonzero(np.floor(values) != values)

    def holds_one(self, value: object) -> bool:
        """Say, quickly, whether this is a single Python number that belongs."""
        if not (isinstance(value, float) or (isinstance(value, int) and abs(value) <= _LARGEST)):
            return False
        return self.low <= value <= self.high and (not self.whole or value % 1 == 0)

    @property
    def bounds(self) -> tuple[float, float]:
        """The ends as a mathematician would write them: (0, inf) for the positive numbers."""
        ends = {-_LARGEST: -inf, _LARGEST: inf, ulp(0): 0.0}
        return ends.get(self.low, self.low), ends.get(self.high, self.high)


REAL = Domain("a finite number")
SQUARABLE = Domain("a finite number, of size 1e150 at most", -1e150, 1e150)
EXTENDED = Domain("a number", -inf, inf)
POSITIVE = Domain("a finite number above 0", low=ulp(0))
NON_NEGATIVE = Domain("a finite number, 0 or more", low=0)
PROBABILITY = Domain("a probability, from 0 to 1", 0, 1)
# Not far above 1e15, floating point can no longer tell a whole number from the next.
COUNT = Domain("a whole number from 0 to 1e15", 0, 1e15, whole=True)
SIZE = Domain("a whole number from 1 to 1e15", 1, 1e15, whole=True)


@cache
def inside(low: float, high: float) -> Domain:
    """Return the finite numbers strictly between `low` and `high`."""
    words = f"strictly between {low:.15g} and {high:.15g}"
    return Domain(words, nextafter(low, high), nextafter(high, low))


def between(low: float, high: float, whole: bool = False) -> Domain:
    """Return the finite numbers from `low` to `high`, either of which may be infinite."""
    kind = "a whole number" if whole else "a finite number"
    words = kind if (low, high) == (-inf, inf) else f"{kind} from {low:.15g} to {high:.15g}"
    return Domain(words, max(low, -_LARGEST), min(high, _LARGEST), whole)
