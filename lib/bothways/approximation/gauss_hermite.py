"""Adaptive Gauss-Hermite quadrature, after Naylor and Smith."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bothways import inputs
from bothways.approximation.marginals import marginal
from bothways.approximation.normal import peaked_target
from bothways.approximation.rules import product_rule, quadrature_rule
from bothways.arrays import Array, Real
from bothways.distributions import Distribution
from bothways.errors import ConvergenceError, InputError
from bothways.fits import Fit
from bothways.fits.functions import on_points
from bothways.lazy import cached_property
from bothways.likelihood.target import Target
from bothways.numerics.special import log_sum_exp

MOST_POINTS = 2_000_000
_SIZES = 3, 4, 5, 7, 9, 13, 19, 29, 45, 71, 115, 191


def gauss_hermite(
    model: Any,
    x: Any = None,
    *,
    nodes: int | None = None,
    tolerance: float = 1e-3,
    adapt: bool = True,
    transform: bool = True,
    check: bool = True,
) -> "QuadratureFit":
    """Integrate the posterior on a grid of Gauss-Hermite nodes that is fitted to it.

    The grid starts at the mode, turned and scaled by the curvature. With `adapt` it is then moved
    to the mean and covariance that it finds, until they stop changing. Nodes are added until the
    log evidence, and the means and sds in units of the sd, change by less than `tolerance`; the
    last change is the result's `error`. Or fix `nodes`, the number along each axis, and `error`
    is the change on adding half as many again. The limit of two million points allows about
    seven parameters. Failure raises an error, unless `check=False`.

    >>> from bothways import Gamma
    >>> round(gauss_hermite(Gamma(shape=10, rate=2), tolerance=1e-7).mean(), 6)
    5.0
    """
    inputs.switches(adapt=adapt, transform=transform, check=check)
    target = peaked_target(model, x, transform, check)
    tolerance, size = inputs.number(tolerance, "tolerance", inputs.POSITIVE), len(target.parameters)
    if nodes is None:
        sizes = [count for count in _SIZES if count**size <= MOST_POINTS]
    else:
        nodes = inputs.whole(nodes, "nodes", 3 if adapt else 2, 200)
        sizes = [count for count in (nodes, nodes + (nodes + 1) // 2) if count**size <= MOST_POINTS]
    if len(sizes) < 2:
        raise InputError(
            f"A grid over {size} parameters, and a finer one to check it, would pass the limit of "
            f"{MOST_POINTS:,} points. Use fewer nodes, importance_sampling or metropolis."
        )
    grids = [_fitted_grid(target, sizes[0], target.mode.centre, target.mode.root, adapt)]
    changes, cost = [np.inf], target.evaluations
    for count in sizes[1:]:
        grids = [grids[-1], _fitted_grid(target, count, grids[-1].centre, grids[-1].root, adapt)]
        changes.append(grids[1].change_from(grids[0]))
        # One small change can be luck, so the one before must be small too.
        if changes[-1] < tolerance and changes[-2] < 30 * tolerance:
            break
    grid = grids[0] if nodes else grids[1]
    fit = QuadratureFit(target, grid, changes[-1], cost if nodes else target.evaluations)
    if not changes[-1] < tolerance:
        fit.problems.append(
            f"Going from {grids[0].nodes} to {grids[1].nodes} nodes changed the answer by "
            f"{changes[-1]:.2g}, and the tolerance is {tolerance:g}."
        )
    return fit.checked(check)


def settled_log_integral(target: Target) -> float | None:
    """Return the log of the area under one peak, if three grids in a row agree on it closely."""
    centre, root, logs = target.mode.centre, target.mode.root, [np.inf, np.inf]
    for count in (n for n in _SIZES if 9 <= n <= 45 and n ** len(centre) < 30_000):
        grid = _fitted_grid(target, count, centre, root, adapt=count == 9)
        centre, root = grid.centre, grid.root
        if abs(grid.log_total - logs[-1]) < 1e-7 and abs(grid.log_total - logs[-2]) < 1e-5:
            return grid.log_total
        logs.append(grid.log_total)
    return None


@dataclass(frozen=True)
class Grid:
    """Nodes at centre + root @ z on the free scale, with the posterior weight of each."""

    nodes: int
    centre: Array
    root: Array
    points: Array  # on the parameters' own scale
    weights: Array
    log_total: float

    @cached_property
    def moments(self) -> tuple[Array, Array]:
        """The parameters' means and covariance."""
        return _moments(self.points, self.weights)

    def change_from(self, other: "Grid") -> float:
        """Return the largest change in the log evidence, a mean or an sd."""
        sd, other_sd = (np.sqrt(np.diag(grid.moments[1])) for grid in (self, other))
        with np.errstate(all="ignore"):
            gaps = np.append(self.moments[0] - other.moments[0], sd - other_sd) / np.tile(sd, 2)
        changes = np.abs([*gaps, self.log_total - other.log_total])
        return float(np.nan_to_num(changes, nan=np.inf, posinf=np.inf).max())


def _fitted_grid(target: Target, nodes: int, centre: Array, root: Array, adapt: bool) -> Grid:
    size = len(centre)
    blocks = product_rule([quadrature_rule("gauss-hermite", nodes)] * size)
    z, weights = map(np.concatenate, zip(*blocks, strict=True))
    with np.errstate(divide="ignore"):
        # The rule integrates against the normal density, so divide that out.
        log_weights = np.log(weights) + ((z**2).sum(axis=1) + size * np.log(2 * np.pi)) / 2
    for attempt in range(6):
        u = centre + z @ root.T
        logs = target.sampled(u) + log_weights
        total = float(log_sum_exp(logs))
        if not np.isfinite(total):
            raise ConvergenceError("The posterior is zero at every node.")
        weights = np.exp(logs - total)
        mean, cov = _moments(z, weights)
        moved = max(np.abs(mean).max(), np.abs(cov - np.eye(size)).max())
        if not adapt or moved < 0.05 or attempt == 5 or np.linalg.eigvalsh(cov)[0] < 1e-3:
            break
        centre, root = centre + root @ mean, root @ np.linalg.cholesky(cov)
    used, volume = weights > 0, float(np.linalg.slogdet(root)[1])
    return Grid(nodes, centre, root, target.box.from_free(u[used]), weights[used], total + volume)


def _moments(points: Array, weights: Array) -> tuple[Array, Array]:
    with np.errstate(all="ignore"):
        origin = points[weights.argmax()]
        shift = weights @ (points - origin)
        gaps = points - origin - shift
        return origin + shift, (gaps.T * weights) @ gaps


class QuadratureFit(Fit):
    """Moments and evidence from the grid; marginals by the same rule over the other parameters.

    `points` and `weights` are the grid itself.
    """

    def __init__(self, target: Target, grid: Grid, error: float, cost: int) -> None:
        super().__init__(target.parameters, f"Gauss-Hermite, {grid.nodes} nodes an axis", cost)
        self.set_evidence(grid.log_total, target.proper_prior)
        self.nodes, self.error, self.weights = grid.nodes, error, grid.weights
        self.points = target.parameters.named(grid.points)
        self._target, self._rule = target, grid

    def cov(self) -> Array:
        """Return the covariance matrix, in the order of `names`."""
        return self._rule.moments[1].copy()

    def expect(self, f: Callable[..., Real]) -> float:
        """Return the mean of a smooth function of the parameters, given to it by name."""
        values = on_points(f, self.parameters)(self._rule.points)
        return float(self.weights @ inputs.numbers(values, "f at the nodes"))

    def _mean(self) -> Array:
        return self._rule.moments[0]

    def _var(self) -> Array:
        return np.diag(self._rule.moments[1])

    def _marginal(self, i: int) -> Distribution:
        affordable = int(3000 ** (1 / max(len(self.names) - 1, 1)))
        return marginal(self._target, i, min(self.nodes, affordable))
