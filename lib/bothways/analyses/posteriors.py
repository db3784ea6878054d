"""The posterior of any model, by the most accurate method that works for it."""

from contextlib import suppress
from typing import Any

import numpy as np

from bothways import inputs
from bothways.approximation.gauss_hermite import settled_log_integral
from bothways.approximation.marginals import marginal
from bothways.arrays import Array, Real, Seed
from bothways.distributions import Density, Distribution
from bothways.errors import ConvergenceError, ImproperError, NoAnswerError
from bothways.fits import Fit
from bothways.lazy import cached_property
from bothways.likelihood import Likelihood
from bothways.likelihood.parameters import Parameters
from bothways.likelihood.target import Target
from bothways.simulation import metropolis
from bothways.simulation.importance import weighted_sample

_NODES = {2: 21, 3: 11}  # along each axis, by the number of parameters
_DRAWS = 40_000


def posterior_of(likelihood: Likelihood, rng: Seed, target: Target | None = None) -> Any:
    """Integrate over up to three parameters. Failing that, weight draws, or else run chains."""
    generator = inputs.generator(rng)
    try:
        return integrated(target or Target.of(likelihood, None), generator)
    except ConvergenceError:
        pass
    try:
        return metropolis(likelihood, rng=generator)
    except ConvergenceError as problem:
        reason = " ".join(getattr(problem.result, "problems", [str(problem)]))
        raise ConvergenceError(
            f"No method could compute the posterior, which may be improper. {reason} Try a proper "
            "prior."
        ) from None


def integrated(target: Target, rng: np.random.Generator) -> Any:
    """Return a posterior that also knows its `log_integral`."""
    if len(target.parameters) == 1:
        return Marginals(target, rng)
    if len(target.parameters) in _NODES:
        with suppress(ConvergenceError):
            target.require_one_mode()
            return Marginals(target, rng).checked(True)
    return weighted_sample(target, _DRAWS, None, rng).checked(True)


def log_integral_by_grid(target: Target) -> float | None:
    """Return the log of the posterior's area, if it can be had without finding the marginals."""
    if len(target.parameters) in _NODES:
        with suppress(ConvergenceError):
            target.require_one_mode()
            return settled_log_integral(target)
    return None


def log_integral_given(target: Target, null: dict[str, float], start: Array, rng: Seed) -> float:
    """Integrate the unnormalised posterior over the parameters that `null` leaves free."""
    space, limits = target.parameters, target.limits
    rest = [i for i, name in enumerate(space.names) if name not in null]
    point = np.array([null.get(name, 0) for name in space.names], dtype=float)
    if not rest:
        return float(target.at(point))

    def log_density(free: Array) -> Array:
        points = np.tile(point, (len(free), 1))
        points[:, rest] = free
        return target.at(points)

    bounds = Parameters({space.names[i]: (limits.low[i], limits.high[i]) for i in rest})
    held = Target(bounds, log_density, False, guess=start[rest])
    return float(integrated(held, inputs.generator(rng)).log_integral)


class Marginals(Fit):
    """Each marginal by quadrature. Their areas are the same integral, which checks the method."""

    def __init__(self, target: Target, rng: np.random.Generator) -> None:
        size = len(target.parameters)
        super().__init__(target.parameters, "Numerical integration")
        self._target, self._seed = target, int(rng.integers(2**63))
        laws = (
            [_alone(target)]
            if size == 1
            else [marginal(target, i, _NODES[size]) for i in range(size)]
        )
        try:
            areas = [law.log_normaliser for law in laws]
        except ImproperError as problem:
            raise ImproperError(f"{problem} Use a proper prior, or more data.") from None
        self._marginals = dict(enumerate(laws))
        self.set_evidence(float(np.mean(areas)), target.proper_prior)
        if np.ptp(areas) > 1e-3:
            self.problems.append("The marginals' areas differ.")

    @cached_property
    def sample(self) -> Any:
        """Weighted draws from the joint posterior."""
        rng = np.random.default_rng(self._seed)
        return weighted_sample(self._target, _DRAWS, None, rng).checked(True)

    def derived(self, f: Any) -> Distribution:
        """Return the distribution of a function of the parameters, from weighted draws."""
        return self.sample.derived(f)

    def expect(self, f: Any) -> Any:
        """Return the mean of a function of the parameters, given to it by name."""
        return super().expect(f) if len(self.names) == 1 else self.sample.expect(f)

    def _marginal(self, i: int) -> Distribution:
        return self._marginals[i]

    def _rvs(self, size: tuple[int, ...], rng: np.random.Generator) -> Real:
        return (self._only if len(self.names) == 1 else self.sample).rvs(size, rng=rng)


def _alone(target: Target) -> Density:
    """Return the posterior of the only parameter, which need have no smooth peak."""
    guess, near = target.hints
    near = np.append(near, [] if guess is None else guess)
    if target.likelihood is not None:
        with suppress(NoAnswerError):
            near = np.append(near, target.likelihood.best_point)
    bounds, name = (target.limits.low[0], target.limits.high[0]), target.parameters.names[0]

    def log_kernel(theta: Array) -> Real:
        inside = theta.clip(*np.nextafter(bounds, bounds[::-1]))
        return target.at(inside[:, None])

    return Density(log_kernel, bounds, near=near, name=f"Posterior of {name}")
