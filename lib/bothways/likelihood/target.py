"""The unnormalised posterior that every approximation and every sampler works on."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from bothways.arrays import Array, Real
from bothways.distributions import Dirichlet, Joint, Law, NormalGamma
from bothways.errors import ConvergenceError, InputError, NoAnswerError
from bothways.lazy import cached_property
from bothways.likelihood.evaluation import forgiving
from bothways.likelihood.joint_prior import JointPrior
from bothways.likelihood.likelihood import Likelihood
from bothways.likelihood.parameters import Parameters
from bothways.numerics.bounds import Bounds
from bothways.numerics.maximum import maximise, surveyed_start
from bothways.numerics.modes import Mode, mode_at, other_modes
from bothways.numerics.newton import climb

_MOST_SEARCHED = 3  # parameters; with more, a search that Newton's method fails can take minutes


@dataclass
class Target:
    """log p(x | theta) + log p(theta), on the parameters' own scale and on a free one.

    On the free scale every bound is at infinity, and the density includes the Jacobian. With
    `transform=False` the two scales are the same. `evaluations` counts the points tried.
    """

    parameters: Parameters
    log_density: Callable[[Array], Array]
    proper_prior: bool
    prior: JointPrior | None = None
    likelihood: Likelihood | None = None
    transform: bool = True
    guess: Array | None = None
    law: Any = None  # the distribution, if the target is just that
    evaluations: int = field(default=0, init=False)
    _walks: int = field(default=0, init=False)
    _no_mode: str = field(default="", init=False)

    @classmethod
    def of(cls, model: Any, x: Any, transform: bool = True) -> "Target":
        """Accept a model with its data, a `Likelihood`, or a distribution to be approximated."""
        if isinstance(model, Law) and x is None:
            return replace(cls._of_law(model), transform=transform)
        likelihood = as_likelihood(model, x)
        prior = likelihood.model.prior
        if prior is None:
            raise InputError(
                'The model has no prior. Give it prior={name: distribution}, or prior="flat", '
                "when you make it, or use model.with_prior(...)."
            )

        def log_density(points: Array) -> Array:
            return np.asarray(likelihood.sum_terms(points) + prior.at(points))

        space = likelihood.parameters
        return cls(space, log_density, prior.proper, prior, likelihood, transform)

    @classmethod
    def _of_law(cls, law: Any) -> "Target":
        if law.discrete or law.shape or isinstance(law, Dirichlet):
            raise InputError(f"{law} is not one continuous distribution with a density.")
        law.require_proper()
        joint = isinstance(law, Joint)
        space = Parameters({"x": _supports(law) if joint else law.support()})
        guess = np.median(law.rvs(99, rng=0), axis=0) if joint else np.array([law.median()])

        def log_density(points: Array) -> Array:
            return forgiving(law.logpdf, points if joint else points[:, 0])

        return cls(space, log_density, True, guess=guess, law=law)

    @cached_property
    def box(self) -> Bounds:
        """The map between the two scales."""
        return self.limits if self.transform else _unbounded(len(self.parameters))

    @cached_property
    def limits(self) -> Bounds:
        """The parameters' bounds, less what the prior rules out."""
        box = self.parameters.box
        return box if self.prior is None else self.prior.narrowed(box)

    def at(self, points: Array) -> Array:
        """Return the log-density at points (..., p); -inf outside the bounds, NaN if undefined."""
        flat, box = points.reshape(-1, len(self.parameters)), self.parameters.box
        self.evaluations += len(flat)
        inside = ((flat > box.low) & (flat < box.high)).all(axis=1)
        with np.errstate(all="ignore"):
            if inside.all():
                return self.log_density(flat).reshape(points.shape[:-1])
            logs = np.full(len(flat), -np.inf)
            if inside.any():
                logs[inside] = self.log_density(flat[inside])
        return logs.reshape(points.shape[:-1])

    def free(self, u: Array) -> Array:
        """Return the log-density on the free scale."""
        return np.asarray(self.at(self.box.from_free(u)) + self.box.log_slopes(u).sum(axis=-1))

    @cached_property
    def mode(self) -> Mode:
        """The highest peak on the free scale, with its curvature."""
        return self.modes[0]

    @cached_property
    def modes(self) -> list[Mode]:
        """The peaks found that hold a share of the mass worth having, the largest first."""
        first = mode_at(self.free, self._top())
        return other_modes(self.free, first, self.guesses(16 if self.law is None else 64))

    @cached_property
    def modes_to_draw_from(self) -> list[Mode]:
        """The same peaks, in a form that rounding cannot change, so that a seed fixes the draws.

        Principal axes have arbitrary signs, and peaks of equal mass an arbitrary order.
        """
        modes = [replace(mode, root=triangular(mode.root)) for mode in self.modes]
        most = modes[0].log_mass
        return sorted(modes, key=lambda mode: (round(most - mode.log_mass, 3), *mode.centre))

    def guesses(self, count: int) -> Array | None:
        """Return free points from the prior: a fixed design, on which no result depends."""
        if self.prior is not None and self.prior.draw is not None:
            with suppress(InputError), np.errstate(all="ignore"):  # a vague prior can overflow
                return self.box.to_free(self.prior.draw(count, np.random.default_rng(0)))
        if self.law is not None:
            return self.box.to_free(self.law.rvs(count, rng=0).reshape(count, -1))
        return None

    def high_points(self) -> Iterator[Array]:
        """Yield free points of high density, from rough surveys that need no smoothness.

        The second begins where no two parameters are equal. Where they are, as at the origin, a
        hierarchical model's density grows without limit as its spread goes to 0.
        """
        box, (start, near) = self.box, self.hints
        yield box.to_free(surveyed_start(self._on_own_scale, self.limits, start, near))
        size = len(self.parameters)
        shift = np.sin(np.arange(1, size + 1))
        yield shift + surveyed_start(lambda u: self.free(u + shift), _unbounded(size), None, ())

    @property
    def hints(self) -> tuple[Array | None, Array]:
        """A point from which to climb, if one is known, and values near which peaks are likely."""
        if self.likelihood is None:
            return self.guess, np.empty(0)
        return self.likelihood.model.first_guess(self.likelihood.x), self.likelihood.landmarks

    def without(self, i: int) -> "Target":
        """Return the posterior with observation i left out."""
        likelihood, prior = self.likelihood, self.prior
        assert likelihood is not None
        assert prior is not None
        weights = np.arange(len(likelihood.x)) != i
        return replace(self, log_density=lambda p: likelihood.sum_terms(p, weights) + prior.at(p))

    def _on_own_scale(self, points: Array) -> Real:
        return self.free(self.box.to_free(points))

    def _top(self) -> Array:
        """Return the highest free point."""
        names = self.parameters.names
        if self._no_mode:  # a search that fails is slow, so it is made only once
            raise ConvergenceError(self._no_mode)
        try:
            if len(names) > _MOST_SEARCHED:
                return self._smooth_top()
            return self.box.to_free(maximise(self._on_own_scale, self.limits, names, *self.hints))
        except NoAnswerError as problem:
            if self.likelihood is not None:
                self.likelihood.require_working_model()
            self._no_mode = f"The posterior has no mode. {problem}"
            raise ConvergenceError(self._no_mode) from None

    def _smooth_top(self) -> Array:
        for start in self.high_points():
            top, found = climb(self.free, start[None], most_steps=60)
            if found[0]:
                return np.asarray(top[0])
        raise ConvergenceError(
            f"The search ended at {self.parameters.describe(self.box.from_free(top[0]))}, which "
            "is not a smooth peak. Give the model a start=, or use metropolis. In a hierarchical "
            "model, write each effect as mean + spread * z, with z standard normal."
        )

    def require_one_mode(self) -> None:
        """Refuse a posterior with several peaks, for a method that sees only one."""
        if len(self.modes) > 1:
            centres = self.box.from_free(np.array([mode.centre for mode in self.modes[:3]]))
            places = map(self.parameters.describe, centres)
            raise ConvergenceError(
                f"The posterior has peaks at {' and at '.join(places)}, and this method would see "
                "only the first. Use importance_sampling or metropolis, or pass check=False."
            )

    def sampled(self, u: Array) -> Array:
        """Return `free`, for a method that visits points blindly and must not meet NaN in earnest.

        Far out in a tail, overflow can make a density NaN, and it counts as zero. Nearer in,
        that would silently cut off part of the posterior.
        """
        logs = self.free(u)
        undefined = ~(logs < np.inf)
        if undefined.any():
            logs[undefined] = -np.inf
            self._require_remote(u[undefined])
        return logs

    def _require_remote(self, u: Array) -> None:
        """Walk from the mode towards an undefined point, and see if the density dies out first."""
        if "modes" not in vars(self) or self._walks > 20:
            return
        self._walks += 1
        nearest = u[self.mode.distance(u).argmin()]
        steps = np.append(0, np.geomspace(1e-4, 1, 200))[:, None]
        logs = self.free(self.mode.centre + steps * (nearest - self.mode.centre))
        edge = int(np.argmax(~(logs < np.inf)))
        if edge and logs[edge - 1] > self.mode.height - 15:
            raise InputError(
                f"The log-density is NaN at {self.parameters.describe(self.box.from_free(nearest))}"
                ", where the posterior has mass. Narrow the parameters' bounds, or return -inf."
            )


def triangular(root: Array) -> Array:
    """Return the Cholesky factor of root @ root.T, without forming that product."""
    lower = np.linalg.qr(root.T).R.T
    return np.asarray(lower * np.sign(np.diag(lower)))


def _unbounded(size: int) -> Bounds:
    return Bounds(np.full(size, -np.inf), np.full(size, np.inf))


def _supports(law: Any) -> list[tuple[float | None, None]]:
    last = 0 if isinstance(law, NormalGamma) else None
    return [*[(None, None)] * (law.dimension - 1), (last, None)]


def as_likelihood(model: Any, x: Any) -> Likelihood:
    """Accept a model and its data, or a `Likelihood`, which can also carry censoring."""
    if isinstance(model, Likelihood):
        if x is not None:
            raise InputError("x is given, but a Likelihood holds its own data. Leave x out.")
        return model
    if x is None:
        raise InputError("x is missing. Give the model and then the data, or one Likelihood.")
    return Likelihood(model, x)
