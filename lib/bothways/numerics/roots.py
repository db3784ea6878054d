"""Roots of increasing functions, one or many at a time."""

from bisect import bisect_left
from collections.abc import Callable
from math import nan

import numpy as np
import scipy

from bothways.arrays import Array, Mask, Real, anywhere, where
from bothways.errors import ConvergenceError

Point = tuple[float, float]

_HUGE = 1e100  # stands in for infinity, which would spoil the solvers' interpolation


def solve(
    f: Callable[..., Real], low: Real, high: Real, *args: Real, tolerance: float = 1e-300
) -> Real:
    """Find where `f(x, *args)` crosses zero upwards, between finite `low` and `high`.

    If `f` keeps one sign, the answer is the end beyond which the root lies. Arguments broadcast.

    >>> solve(lambda x, square: x**2 - square, 0, 3, np.array([4, 100])).round(9)
    array([2., 3.])
    """
    with np.errstate(all="ignore"):
        if any(isinstance(value, np.ndarray) and value.ndim for value in (low, high, *args)):
            return _solve_many(f, np.broadcast_arrays(low, high, *args), tolerance)
        return np.float64(_solve_one(f, low, high, args, tolerance))


@np.errstate(all="ignore")
def secant(f: Callable[[Real], Real], start: Real) -> Real:
    """Find the root of a function that is nearly a line of slope 1. NaN where it is too bent.

    Each error is about the product of the last two, so after a step of 1e-9 little is left.

    >>> round(float(secant(lambda x: x + x**3 / 10 - 1.1, np.float64(0))), 12)
    1.0
    """
    x, y, slope, moving = start, f(start), np.float64(1), np.True_
    for _ in range(10):
        step = where(moving, -y / slope, 0.0)
        x, moving = x + step, abs(step) > 1e-9
        if not anywhere(moving):
            break
        before, y = y, f(x)
        slope = (y - before) / step
    return where(moving | ~(abs(y) < 1e-7), np.nan, x)


def refine(
    f: Callable[[float], float], one: Point, other: Point, tolerance: float = 1e-300
) -> float:
    """Find the root of a rising function of about unit size, between two points (x, f(x)).

    Secant steps suit a nearly straight function. If they stray or stall, `solve` takes over.

    >>> round(refine(lambda x: x * x - 2, (1, -1), (2, 2)), 12)
    1.414213562373
    """
    (before, was), (x, y) = one, other
    low, high = (before, x) if before < x else (x, before)
    for _ in range(8):
        guess = x - y * (x - before) / (y - was) if y != was else nan
        if abs(y) < 1e-8 and abs(was) < 1e-3 and low <= guess <= high:
            return guess  # its error is about the product of the last two
        if not low < guess < high:
            break
        before, was, x, y = x, y, guess, float(f(guess))
        low, high = (x, high) if y < 0 else (low, x)
    return float(solve(lambda x: f(float(x)), low, high, tolerance=tolerance))


def from_first(test: Callable[[float], bool], values: Array, guess: float) -> Mask:
    """Apply a costly test that fails up to some point, near `guess`, and passes from there on.

    >>> from_first(lambda x: x > 2.5, np.array([4.0, 1, 3, 2]), guess=1.5)
    array([ True, False,  True, False])
    """
    ordered = np.sort(values).tolist()
    first = start = bisect_left(ordered, guess)
    while first < len(ordered) and not test(ordered[first]):
        first += 1
    while 0 < first <= start and test(ordered[first - 1]):
        first -= 1
    return values >= ordered[first] if first < len(ordered) else np.zeros(len(values), bool)


def _solve_one(
    f: Callable[..., Real], low: float, high: float, args: tuple[Real, ...], tolerance: float
) -> float:
    known: dict[float, float] = {}

    def finite(x: float) -> float:
        if x not in known:
            known[x] = min(max(float(f(np.float64(x), *args)), -_HUGE), _HUGE)
        return known[x]

    if finite(float(low)) >= 0:
        return low
    if finite(float(high)) <= 0:
        return high
    try:
        return float(scipy.optimize.brentq(finite, low, high, xtol=tolerance, maxiter=3000))
    except (RuntimeError, ValueError) as problem:
        raise ConvergenceError(f"No root was found in [{low:g}, {high:g}]: {problem}") from None


def _solve_many(f: Callable[..., Real], arrays: tuple[Real, ...], tolerance: float) -> Real:
    from scipy.optimize.elementwise import find_root

    low, high, *args = (np.asarray(array, dtype=float) for array in arrays)
    found = find_root(
        lambda x, *rest: np.clip(f(x, *rest), -_HUGE, _HUGE),
        (low, high),
        args=tuple(args),
        tolerances={"xatol": tolerance},
    )
    one_sign = found.status == -1
    if not (found.success | one_sign).all():
        raise ConvergenceError("A root was not found: the function is undefined near it.")
    return np.where(one_sign, np.where(found.f_bracket[0] >= 0, low, high), found.x)
