"""Maximise over settings whose best value is often on a bound: W = 0, or a discount of 1.

Newton's method climbs in u, where a variance is its scale times u^2 and a discount is
1 / (1 + u^2). The bound is then at u = 0, where a maximum is as smooth as any other.
"""

from contextlib import suppress

import numpy as np

from bothways.arrays import Array, Function, Mask, Real, frozen
from bothways.dynamic.slopes import Slopes
from bothways.dynamic.surface import Surface
from bothways.errors import ConvergenceError
from bothways.lazy import cached_property
from bothways.likelihood import Likelihood, Model
from bothways.likelihood.nuisance import Profile
from bothways.likelihood.target import Target
from bothways.numerics.modes import Mode, mode_at
from bothways.numerics.newton import climb


class SettingsLikelihood(Likelihood):
    """The likelihood of a dynamic model's discounts and variances."""

    def __init__(self, model: Model, surface: Surface) -> None:
        super().__init__(model, surface.observed)
        self._surface = surface

    def _summed(self, points: Array, used: Real) -> Array:
        """Return the log-likelihood at points (m, p), which the filter has already summed."""
        if used is True and len(points):
            return self._surface.log(points)
        return super()._summed(points, used)

    @cached_property
    def best_point(self) -> Array:
        """The maximum likelihood estimate. Without a clear peak, the general search takes over."""
        size = len(self.names)

        def f(u: Array) -> Array:  # every u is within the bounds
            return self._surface.log(self.from_roots(u).reshape(-1, size)).reshape(u.shape[:-1])

        # The settings may be far smaller than their scales, so the first steps are in log u.
        start = np.log(self.to_roots(self._scales))[None]
        logs = _climb(lambda v: f(np.exp(v)), start, 4)[0]
        (top,), (found,) = _climb(f, np.exp(logs), 50)
        if not found:
            return super().best_point
        heights = f(top * (1 - np.eye(size + 1, size)))
        on_bounds, height = heights[:-1], heights[-1]
        top[on_bounds >= height - 1e-12 * (1 + abs(height))] = 0
        return np.asarray(frozen(self.from_roots(top)))

    def profile(self, *names: str) -> Profile:
        """Return what maximises over the other settings while those named are held."""
        return RootProfile(self, names)

    def from_roots(self, u: Array) -> Array:
        """Return the settings at u."""
        square = u * u
        return np.where(self._discounts, 1 / (1 + square), self._scales * square)

    def to_roots(self, points: Array) -> Array:
        """Return u at these settings."""
        with np.errstate(divide="ignore"):
            return np.sqrt(np.where(self._discounts, 1 / points - 1, points / self._scales))

    @property
    def _scales(self) -> Array:
        assert self.model.start is not None
        return self.model.start

    @cached_property
    def _discounts(self) -> Mask:
        return np.asarray(self.parameters.box.high == 1)


class RootProfile(Profile):
    """The best values of the other settings, found by climbing in u."""

    def __init__(self, likelihood: SettingsLikelihood, names: tuple[str, ...]) -> None:
        self.likelihood, self.loglik, self.space = likelihood, likelihood.at, likelihood.parameters
        self.held, self.best = [self.space.position(name) for name in names], likelihood.best_point
        self.rest = [i for i in range(len(self.space)) if i not in self.held]

    def points(self, values: Array) -> Array:
        """Return the highest point for each row of held `values`."""
        if not self.rest:
            return super().points(values)

        def others(u: Array) -> Array:
            return self.likelihood.from_roots(self._joined(values, u))[..., self.rest]

        # The slope at u = 0 is always 0, so start a little way off.
        start = np.hypot(self.likelihood.to_roots(self.best)[self.rest], 0.003)
        top = _climb(lambda u: self._at(values, others(u)), np.tile(start, (len(values), 1)), 50)[0]
        return self._joined(values, others(top))


class SettingsTarget(Target):
    """The posterior of a dynamic model's discounts and variances."""

    @cached_property
    def modes(self) -> list[Mode]:
        """The peaks reached from draws of the prior, or else those of the general search."""
        modes: list[Mode] = []
        if (starts := self.guesses(16)) is not None:
            tops, found = _climb(self.free, starts, 25)
            for top in tops[found]:
                if all(mode.distance(top) > 0.1 for mode in modes):
                    with suppress(ConvergenceError):
                        modes.append(mode_at(self.free, top))
        modes.sort(key=lambda mode: -mode.log_mass)
        return [m for m in modes if m.log_mass > modes[0].log_mass + np.log(0.01)] or super().modes


def _climb(f: Function, start: Array, most_steps: int) -> tuple[Array, Mask]:
    return climb(f, start, slopes=Slopes(f, start), most_steps=most_steps)
