"""Names for array types, and the small operations on arrays that every floor needs."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

# One number, or an array of them when the arguments are arrays.
Real: TypeAlias = Any

# A function applied to every element of an array at once.
Function: TypeAlias = Callable[[Real], Real]

# A seed or a generator: whatever `numpy.random.default_rng` takes.
Seed: TypeAlias = int | np.random.Generator | np.random.SeedSequence | None


def plain(values: Real) -> Real:
    """Return one value as a Python number, which prints plainly, and an array as it is.

    >>> plain(np.float64(0.5))
    0.5
    """
    if isinstance(values, float):
        return float(values)
    return values.item() if getattr(values, "ndim", None) == 0 else values


def frozen(values: Real) -> Real:
    """Return a read-only copy, so that later edits by the caller change nothing."""
    if isinstance(values, np.ndarray):
        values = values.copy()
        values.setflags(write=False)
    return values


def anywhere(flags: Any) -> bool:
    """Do the job of `numpy.any`, without its overhead on a single flag."""
    return bool(np.count_nonzero(flags) if isinstance(flags, np.ndarray) else flags)


def extremes(values: Array) -> tuple[float, float]:
    """Return the least and the greatest entry, with less overhead than `min` and `max`.

    >>> extremes(np.array([2.0, 1, 3])), extremes(np.array([2, np.nan]))
    ((1.0, 3.0), (nan, nan))
    """
    if values.flags.c_contiguous:  # otherwise argmin would take a copy
        return values.item(values.argmin()), values.item(values.argmax())
    return values.min().item(), values.max().item()


def sum_of_squares(values: Array) -> float:
    """Return x'x for a column, which may be overwritten."""
    if len(values) < 1000:
        return float(values.dot(values))
    # On a long column `dot` would wait for threads, and would round more.
    return float(np.add.reduce(np.square(values, out=values)))


def where(flags: Any, yes: Real, no: Real) -> Real:
    """Do the job of `numpy.where`, without its overhead on single numbers."""
    if isinstance(flags, np.bool_) and isinstance(yes, float) and isinstance(no, float):
        return np.float64(yes if flags else no)
    return np.where(flags, yes, no)
