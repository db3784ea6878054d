"""Curvature that is accurate even when the parameters are almost perfectly correlated.

Finite differences along the coordinates give a Hessian to about eight digits, which is too few to
show the curvature along a long, thin ridge. Differencing again along the ridge's own axes does.
"""

import numpy as np

from bothways.arrays import Array, Function, Mask, Real
from bothways.numerics.derivatives import derivatives

THIN = 1e-5  # an eigenvalue of the scaled curvature below this has lost digits


def principal_axes(gradient: Array, hessian: Array) -> tuple[Array, Array, Array]:
    """Return axes (in columns) along which f bends by 1, the eigenvalues, and coordinate scales."""
    usable: Real = np.isfinite(hessian).all(axis=(1, 2))
    curvature = np.where(usable[:, None, None], -hessian, np.eye(hessian.shape[1]))
    scale = np.sqrt(np.abs(np.diagonal(curvature, axis1=1, axis2=2)))
    scale = np.where(scale > 0, scale, np.abs(gradient) + 1e-100)
    scaled = curvature / scale[:, None] / scale[..., None]
    values, vectors = np.linalg.eigh(scaled if np.isfinite(scaled).all() else np.nan_to_num(scaled))
    axes = vectors / scale[..., None] / np.sqrt(np.maximum(np.abs(values), 1e-10))[:, None]
    return axes, np.where(usable[:, None], values, np.nan), scale


def remeasured(
    f: Function, points: Array, axes: Array, wanted: Real = True
) -> tuple[Array, Array, Mask]:
    """Return better axes, the gradient along them, and whether f really bends as they say.

    On an exact ridge the new curvature is rounding error, and f does not follow it. Only the
    rows `wanted` are worked out with care.
    """
    centre = np.where(wanted, f(points), np.nan)
    for _ in range(2):
        slope, bend = derivatives(_in_basis(f, points, axes), np.zeros_like(points), centre=centre)
        values, vectors = np.linalg.eigh(np.nan_to_num(-bend, posinf=0, neginf=0))
        turn = vectors / np.sqrt(np.maximum(np.abs(values), 1e-8))[:, None]
        axes, slope = axes @ turn, np.einsum("mi,mij->mj", slope, turn)
        if not ((np.abs(values) < 1e-2).any(axis=1) & wanted).any():
            break
    moves = np.moveaxis(axes, 2, 0)
    real = np.ones(len(points), dtype=bool)
    for reach in 0.05, 0.1:
        falls = 2 * centre - f(points + reach * moves) - f(points - reach * moves)
        real &= (np.abs(falls / reach**2 - 1) < 0.1).all(axis=0)
    # Rounding alone parts two parameters that enter only through their sum.
    scales = np.linalg.norm(axes, axis=2, keepdims=True)
    real &= np.linalg.cond(np.nan_to_num(axes / scales)) < 1e11
    return axes, slope, real


def _in_basis(f: Function, points: Array, axes: Array) -> Function:
    return lambda z: f(points + np.einsum("mij,...mj->...mi", axes, z))
