"""Newton-Raphson and Fisher scoring: theta <- theta + information^-1 score."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bothways import inputs
from bothways.approximation.optimum import Optimum
from bothways.arrays import Array, Function, Seed
from bothways.errors import InputError, NoAnswerError
from bothways.likelihood import Likelihood
from bothways.likelihood.target import Target, as_likelihood
from bothways.numerics.derivatives import derivatives
from bothways.numerics.maximum import surveyed_start
from bothways.numerics.modes import inverse_root
from bothways.numerics.newton import climb

_LONGEST_STEP = 10  # in the log or logit of a bounded parameter
_NO_PEAK = "that is not a smooth peak inside the bounds (Likelihood.mle also handles edges)"


def newton(
    model: Any,
    x: Any = None,
    *,
    start: Any = None,
    posterior: bool = False,
    safeguard: bool = True,
    most_steps: int = 200,
    check: bool = True,
) -> Optimum:
    """Maximise the likelihood, stepping by J^-1 U; with `posterior=True`, find the posterior mode.

    By default the steps are taken on a scale without bounds, and shortened until they go uphill.
    `safeguard=False` gives the bare iteration, which a poor start sends astray. Either climbs
    the peak above `start`. Failure raises an error, unless `check=False`.

    >>> from bothways import Exponential
    >>> newton(Exponential, [1, 2, 3], start=0.1, safeguard=False).path[:5].round(4)
    array([0.1   , 0.18  , 0.2952, 0.4161, 0.4859])
    """
    inputs.switches(posterior=posterior, safeguard=safeguard, check=check)
    problem = Problem.of(model, x, posterior)
    return problem.solve("Newton-Raphson", start, safeguard, most_steps).checked(check)


def scoring(
    model: Any,
    x: Any = None,
    *,
    start: Any = None,
    posterior: bool = False,
    safeguard: bool = True,
    most_steps: int = 200,
    check: bool = True,
    rng: Seed = None,
) -> Optimum:
    """Maximise a likelihood by Fisher's scoring.

    Do as `newton`, with the expected information I in place of the observed J.

    The standard errors come from I too. `rng` is used if the model has only a simulator.

    >>> from bothways import Poisson
    >>> scoring(Poisson, [1, 2, 6], start=50, safeguard=False).path[:2].round(6)
    array([50.,  3.])
    """
    inputs.switches(posterior=posterior, safeguard=safeguard, check=check)
    problem = Problem.of(model, x, posterior, inputs.seed(rng))
    return problem.solve("Fisher scoring", start, safeguard, most_steps).checked(check)


def one_step(
    model: Any, x: Any = None, *, start: Any, information: str = "expected", rng: Seed = None
) -> Optimum:
    """Take one step from a root-n-consistent estimate: in large samples, as good as the maximum.

    >>> from bothways import Cauchy, Model
    >>> round(one_step(Model.from_family(Cauchy, scale=1), [-1, 0, 3], start=0).estimate, 4)
    -0.2667
    """
    inputs.choice(information, "information", ("expected", "observed"))
    seed = inputs.seed(rng) if information == "expected" else None
    problem = Problem.of(model, x, False, seed)
    first = problem.first_point(start)
    score, curvature = problem.slopes(first)
    root = inverse_root(curvature)
    path = np.array([first, first + root @ (root.T @ score)])
    if not np.isfinite(problem.f(path[1])):
        raise NoAnswerError(
            "The step is undefined, or leaves the parameters' range. Start nearer the maximum, or "
            'use information="expected".'
        )
    space, at_end = problem.likelihood.parameters, problem.slopes(path[1])[1]
    return Optimum(space, "One-step estimate", path, problem.f(path), at_end)


@dataclass(frozen=True)
class Problem:
    """A function to maximise. With a `seed`, its curvature is the expected information."""

    likelihood: Likelihood
    f: Function
    posterior: bool
    seed: int | None

    @classmethod
    def of(cls, model: Any, x: Any, posterior: bool, seed: int | None = None) -> "Problem":
        """Read the arguments that every optimiser takes."""
        likelihood = as_likelihood(model, x)
        f = Target.of(likelihood, None).at if posterior else likelihood.at
        return cls(likelihood, f, posterior, seed)

    def first_point(self, start: Any) -> Array:
        """Return the start given, or find one."""
        likelihood, space = self.likelihood, self.likelihood.parameters
        if start is None:
            guess = likelihood.model.first_guess(likelihood.x)
            point = surveyed_start(self.f, space.box, guess, likelihood.landmarks)
        else:
            point = space.point(start, "start")
        if not (np.isfinite(self.f(point)) and np.isfinite(space.box.to_free(point)).all()):
            likelihood.require_working_model()
            raise InputError(
                f"start is {space.describe(point)}, which is on a bound or makes the data "
                "impossible. Give another."
            )
        return point

    def slopes(self, point: Array) -> tuple[Array, Array]:
        """Return the gradient and minus the Hessian, or the stand-in for it; NaN if undefined."""
        likelihood, box, points = self.likelihood, self.likelihood.parameters.box, point[None]
        score, hessian = likelihood.slopes(points, mixed=self.seed is None)
        if self.seed is not None:
            hessian = -likelihood.information_at(points, self.seed)
        if self.posterior:
            assert likelihood.model.prior is not None
            extra = derivatives(likelihood.model.prior.on_any_shape, points, box.low, box.high)
            score, hessian = score + extra[0], hessian + extra[1]
        return score[0], -hessian[0]

    def solve(self, method: str, start: Any, safeguard: bool, most_steps: int) -> Optimum:
        """Iterate from the start, and report whether the last point is a maximum."""
        first, limit = self.first_point(start), inputs.whole(most_steps, "most_steps", 1, 1e5)
        space = self.likelihood.parameters
        if self.seed is not None:  # if there is no expected information, this says why
            self.likelihood.expected_information(**space.unpack(first), rng=self.seed)
        with np.errstate(all="ignore"):
            path, trouble = (self._guarded if safeguard else self._bare)(first, limit)
        information = None if trouble else self.slopes(path[-1])[1]
        goal = "posterior mode" if self.posterior else "maximum likelihood"
        name = f"{method}, {goal} in {len(path) - 1} steps"
        values = self.f(path)
        values = np.where(np.isnan(values), -np.inf, values)
        result = Optimum(space, name, path, values, information)
        result.role = "posterior" if self.posterior else "frequentist"
        if trouble:
            result.problems.append(f"It stopped at {space.describe(path[-1])}: {trouble}.")
        return result

    def _guarded(self, first: Array, most_steps: int) -> tuple[Array, str]:
        box = self.likelihood.parameters.box
        bounded = np.isfinite(box.low) | np.isfinite(box.high)

        def free_slopes(u: Array) -> tuple[Array, Array]:
            score, information = self.slopes(box.from_free(u[0]))
            stretch = np.exp(box.log_slopes(u[0]))
            score, information = score * stretch, information * np.outer(stretch, stretch)
            # A huge step in a logarithm can go uphill and still land in underflow: shorten it.
            root = inverse_root(information)
            leap = np.abs(root @ (root.T @ score))[bounded].max(initial=0)
            return score[None], -information[None] * np.fmax(leap / _LONGEST_STEP, 1)

        exact = self.seed is not None or self.likelihood.model.hessian is not None
        path = [box.to_free(first)[None]]
        _, found = climb(
            lambda u: self.f(box.from_free(u)),
            path[0],
            slopes=free_slopes if exact else None,
            path=path,
            most_steps=most_steps,
        )
        trouble = "it ran out of steps" if len(path) > most_steps else _NO_PEAK
        return np.vstack([first, box.from_free(np.vstack(path[1:]))]), "" if found[0] else trouble

    def _bare(self, first: Array, most_steps: int) -> tuple[Array, str]:
        path = [first]
        for _ in range(most_steps):
            score, information = self.slopes(path[-1])
            if not np.isfinite(np.linalg.slogdet(information)[1] + score.sum()):
                return np.array(path), "the information there is zero or undefined"
            step = np.linalg.solve(information, score)
            path.append(path[-1] + step)
            if not np.isfinite(value := self.f(path[-1])):
                return np.array(path), "that is outside the parameters' range"
            if np.abs(step * score).sum() <= 1e-14 + 64 * np.spacing(abs(value)):
                return np.array(path), "" if self.is_peak(path[-1]) else _NO_PEAK
        return np.array(path), "it ran out of steps"

    def is_peak(self, point: Array) -> bool:
        """Say whether a safeguarded search from here would stay put, on a clear peak."""
        box = self.likelihood.parameters.box
        top, found = climb(
            lambda u: self.f(box.from_free(u)), box.to_free(point)[None], most_steps=5
        )
        return bool(found[0] and self.f(box.from_free(top[0])) - self.f(point) < 1e-6)
