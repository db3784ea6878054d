"""Climb to the top of smooth functions by Newton's method, many problems at once."""

from collections.abc import Callable

import numpy as np

from bothways.arrays import Array, Function, Mask, Real
from bothways.numerics.derivatives import derivatives
from bothways.numerics.whitening import THIN, principal_axes, remeasured

Slopes = Callable[[Array], tuple[Array, Array]]


def climb(
    f: Function,
    start: Array,
    *,
    slopes: Slopes | None = None,
    path: list[Array] | None = None,
    most_steps: int = 200,
    known: Function | None = None,
) -> tuple[Array, Mask]:
    """Maximise `f`, unbounded, from each row of `start`; say which rows ended on a clear peak.

    `f` maps (..., m, p) to (..., m), and may be a different function in each of the m rows.
    `slopes` replaces its numerical gradients and Hessians. Each iterate is added to `path`.
    Where `f` is one function, `known` can give the distance to a peak already found: rows that
    come within 1 of it are dropped.

    >>> top, found = climb(lambda x: -np.cosh(x[..., 0] - 3), np.zeros((1, 1)))
    >>> top.round(9), found
    (array([[3.]]), array([ True]))
    """
    points = start.copy()
    with np.errstate(all="ignore"):
        value = f(points)
        active = np.isfinite(value)
        settled, strides = np.zeros_like(active), np.zeros_like(points)
        axes = np.zeros((2 * points.shape[1], *points.shape))
        for _ in range(most_steps):
            if slopes is None:  # NaN marks the rows that have stopped, so that none waits for them
                centre = np.where(active, value, np.nan)
                gradient, hessian = derivatives(f, points, centre=centre, strides=strides)
            else:
                gradient, hessian = slopes(points)
            step, gain, latest, concave = _newton_step(f, points, gradient, hessian)
            axes[:, active] = latest[:, active]
            # This close to the top, f cannot show the gain, but the step is still right.
            close = active & concave & (gain <= 1e-12 + 64 * np.spacing(np.abs(value)))
            close |= active & concave & (np.abs(step) <= np.spacing(np.abs(points))).all(axis=1)
            points[close] += step[close]
            settled |= close
            active &= ~close & np.isfinite(gain)
            active &= _line_search(f, points, value, step, active)
            if path is not None:
                path.append(points.copy())
            if known is not None and not (keep := settled | (active & (known(points) > 1))).all():
                points, value, axes = points[keep], value[keep], axes[:, keep]
                active, settled, strides = active[keep], settled[keep], strides[keep]
            if not active.any():
                break
        if not settled.any():
            return points, settled
        return points, settled & _falls_away(f, points, value, np.concatenate([axes, -axes]))


def _falls_away(f: Function, points: Array, value: Array, axes: Array) -> Real:
    """Tell a peak, where f falls by about 1/2 along each axis, from a slope that levels off."""
    falls = np.full(axes.shape[:2], np.nan)
    for reach in 8.0 ** -np.arange(5):  # step back from wherever f is undefined
        falls = np.where(np.isnan(falls), (value - f(points + reach * axes)) / reach**2, falls)
        if not np.isnan(falls).any():
            break
    return (falls > 1e-4).all(axis=0)


def _newton_step(
    f: Function, points: Array, gradient: Array, hessian: Array
) -> tuple[Array, Array, Array, Mask]:
    """Return uphill steps, their gain, the fitted quadratic's axes, and whether it has one top."""
    axes, values, scale = principal_axes(gradient, hessian)
    slope, concave = np.einsum("mi,mij->mj", gradient, axes), values.min(axis=1) > 1e-8
    if (thin := np.abs(values.min(axis=1)) < THIN).any() and points.shape[1] > 1:
        better, along, real = remeasured(f, points, axes, thin)
        thin &= real
        axes[thin], slope[thin], concave[thin] = better[thin], along[thin], True
    step = np.einsum("mij,mj->mi", axes, slope)
    # Principal axes can mix a level direction with a steep one, so offer each coordinate too.
    axes = np.concatenate([axes, np.eye(len(scale.T)) / scale[..., None]], axis=2)
    return step, (slope**2).sum(axis=1), axes.transpose(2, 0, 1), concave


def _line_search(f: Function, points: Array, value: Array, step: Array, active: Mask) -> Mask:
    """Move the active rows uphill in place, shortening steps as needed; say which moved."""
    waiting = active.copy()
    for attempt in range(60):
        if not waiting.any():
            break
        trial = np.where(waiting[:, None], points + step * 0.25**attempt, points)
        reached = f(trial)
        better = waiting & (reached > value)
        points[better], value[better] = trial[better], reached[better]
        waiting &= ~better
    return active & ~waiting
