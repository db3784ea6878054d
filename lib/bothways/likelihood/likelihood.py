"""The likelihood function: a model, with the data held fixed."""

from contextlib import suppress
from copy import copy
from typing import Any

import numpy as np

from bothways import inputs
from bothways.arrays import Array, Function, Real, Seed, frozen, plain
from bothways.distributions import Density, Distribution
from bothways.errors import ConvergenceError, InputError, NoAnswerError
from bothways.lazy import cached_property
from bothways.likelihood.model import as_model
from bothways.likelihood.nuisance import Profile, integrate_out
from bothways.likelihood.terms import Terms
from bothways.numerics.derivatives import derivatives
from bothways.numerics.maximum import maximise
from bothways.numerics.modes import mode_at


class Likelihood:
    """The likelihood function of a model, given data.

    l(theta) = the product of p(x_i | theta), with P(X > x_i | theta) where `censored`.

    `model` is a `Model` or a family. Methods take the parameters by name or in order, as numbers
    or arrays. With one parameter the answers are numbers; with several, estimates are dicts, and
    scores and information are arrays in the order of `names`.

    >>> from bothways import Bernoulli
    >>> births = Likelihood(Bernoulli, [1, 1, 1, 1, 1, 0])
    >>> round(births.mle, 6), round(births.score(p=0.5), 6), round(births(0.5), 6)
    (0.833333, 8.0, 0.015625)
    """

    _near_peak: Function | None = None  # set by `interpolated`, on the scale without bounds

    def __init__(
        self, model: Any, x: Any, *, censored: Any = None, nan_policy: inputs.NanPolicy = "raise"
    ) -> None:
        self.model = as_model(model)
        self.parameters, self.names = self.model.parameters, self.model.parameters.names
        columns = {"x": (x, self.model.data_domain), "censored": inputs.flags(censored)}
        rows = self.model.has_vector_data
        data, flags = inputs.observations(columns, nan_policy, rows=rows)
        self.x: Array = frozen(data)
        self.censored = frozen(flags > 0) if flags.any() else None
        if self.censored is not None and self.model.logsf is None:
            raise InputError("Censored data need the model's logsf=, which is log P(X > x).")
        if self.model.made_from_distribution and self.model.design_size not in (None, len(data)):
            raise InputError(
                f"x has {len(data)} observations, but the model's covariates describe "
                f"{self.model.design_size}. Leave out incomplete rows from both."
            )

    def __call__(self, /, *values: Real, **named: Real) -> Real:
        """Return l(theta). For more than a few observations, `log` or `relative` is safer."""
        return plain(np.exp(self.log(*values, **named)))

    def log(self, /, *values: Real, **named: Real) -> Real:
        """Return log l(theta)."""
        points = self.parameters.pack(values, named)
        logs = self.at(points)
        for point in points[np.isnan(logs)][:1]:
            with np.errstate(all="ignore"):
                self.model.terms(self.x, point[None], self.censored)  # raises if it is refused
            raise InputError(
                f"The model's log-density is NaN at {self.parameters.describe(point)}. Narrow the "
                "parameters' bounds, or return -inf where the data are impossible."
            )
        return plain(logs)

    def relative(self, /, *values: Real, **named: Real) -> Real:
        """Return l(theta) / l(mle), which lies between 0 and 1."""
        return plain(np.exp(np.minimum(self.log(*values, **named) - self.maximum, 0)))

    @property
    def mle(self) -> Any:
        """The maximum likelihood estimate. If the top is level, one point of it."""
        return self.parameters.named(self.best_point)

    @cached_property
    def maximum(self) -> float:
        """The log-likelihood at the maximum likelihood estimate."""
        return float(self.at(self.best_point))

    @property
    def se(self) -> Any:
        """Standard errors: the roots of the diagonal of the inverse observed information."""
        return self.parameters.named(self.standard_errors)

    @property
    def standard_errors(self) -> Array:
        """The standard errors, as an array in the order of `names`."""
        return np.asarray(np.linalg.norm(self.covariance_root, axis=1))

    @cached_property
    def covariance_root(self) -> Array:
        """A matrix R for which R R' is the inverse of the observed information at the maximum."""
        curvature = -self._derivative(self.best_point[None], 2)[0]
        try:
            root = mode_at(self.at, self.best_point, curvature).root
        except ConvergenceError as problem:
            raise NoAnswerError(f"The likelihood gives no standard errors. {problem}") from None
        return np.asarray(frozen(root))

    def score(self, /, *values: Real, **named: Real) -> Real:
        """Return U(theta), the derivative of the log-likelihood."""
        points = self.parameters.pack(values, named)
        return self.parameters.squeezed(self._derivative(points, 1), points)

    def observed_information(self, /, *values: Real, **named: Real) -> Real:
        """Return J(theta), minus the second derivative of the log-likelihood."""
        points = self.parameters.pack(values, named)
        return self.parameters.squeezed(-self._derivative(points, 2), points)

    def expected_information(self, /, *values: Real, rng: Seed = None, **named: Real) -> Real:
        """Return I(theta), the average of J(theta) over samples of this size."""
        if self.censored is not None:
            raise NoAnswerError(
                "Expected information depends on how censoring arises, which the data do not "
                "say. Use observed_information."
            )
        return self._copies * self.model.information(*values, rng=rng, **named)

    def information_at(self, points: Array, rng: Seed = None) -> Array:
        """Return the expected information at each row of `points`; NaN where there is none."""
        return self._copies * self.model.information_at(points, rng)

    @property
    def _copies(self) -> int:
        return 1 if self.model.design_size else len(self.x)

    def log_profile(self, name: str, values: Real) -> Real:
        """Return the log-likelihood at each value of one parameter, maximised over the rest.

        >>> from bothways import Normal
        >>> sample = Likelihood(Normal, [1, 2, 4, 5])
        >>> round(sample.log_profile("mean", 4) - sample.maximum, 6)  # -2 log(3.5 / 2.5)
        -0.672944
        """
        values = self.parameters.check(name, values)
        if len(self.names) == 1:
            return self.log(values)
        return plain(self.profile(name).log(np.reshape(values, (-1, 1))).reshape(values.shape))

    def profile(self, *names: str) -> Profile:
        """Return what maximises over the other parameters while those named are held."""
        held = [self.parameters.position(name) for name in names]
        return Profile(self.at, self.parameters, held, self.best_point)

    def log_marginal(self, name: str, values: Real, prior: Distribution) -> Real:
        """Return log of the integral of l(theta, phi) p(phi) d phi, for a model of two parameters.

        `name` is theta and `prior` is that of the other one, phi. If it is improper, the answer
        is known only up to a constant.
        """
        values = self.parameters.check(name, values)
        inputs.instance(prior, "prior", Distribution, "a distribution of the other parameter")
        if len(self.names) != 2:
            raise InputError(f"log_marginal needs two parameters, but the model has {self.names}.")
        near = np.tile(self.landmarks, (np.size(values), 1))
        with suppress(NoAnswerError):
            near = np.hstack([near, self.profile(name).points(np.reshape(values, (-1, 1)))])
        return plain(integrate_out(self.at, self.parameters, name, values, prior, near))

    def with_prior(self, prior: Any) -> "Likelihood":
        """Return the same likelihood, whose model has another prior."""
        other = copy(self)
        other.model = self.model.with_prior(prior)
        return other

    def normalised(self) -> Density:
        """Return the likelihood of one parameter, scaled to have area 1."""
        if len(self.names) != 1:
            raise InputError(f"This needs one parameter, but the model has {self.names}.")
        bounds = self.parameters.bounds[self.names[0]]
        return Density(
            lambda t: self.at(t[:, None]), bounds, near=self.landmarks, name="Likelihood"
        )

    def at(self, points: Array) -> Array:
        """Return the log-likelihood at points (..., p), unchecked; NaN outside the model."""
        flat, box = points.reshape(-1, len(self.names)), self.parameters.box
        if ((flat > box.low) & (flat < box.high)).all():
            return self.sum_terms(flat).reshape(points.shape[:-1])
        logs = np.full(len(flat), np.nan)
        inside = ((flat >= box.low) & (flat <= box.high) & np.isfinite(flat)).all(axis=1)
        logs[inside] = self.sum_terms(flat[inside])
        # On a bound, where a formula can give 0 log 0, take the limit from inside.
        retry = inside & np.isnan(logs)
        if retry.any():
            retry &= ((flat == box.low) | (flat == box.high)).any(axis=1)
            inner = np.nextafter(box.low, np.inf) + 1e-150, np.nextafter(box.high, -np.inf) - 1e-150
            logs[retry] = self.sum_terms(np.clip(flat[retry], *inner))
        return logs.reshape(points.shape[:-1])

    @cached_property
    def best_point(self) -> Array:
        """The maximum likelihood estimate, as an array in the order of `names`."""
        if (exact := self.model.exact_estimate(self.x, self.censored)) is not None:
            return np.asarray(frozen(exact))
        start = self.model.first_guess(self.x)
        try:
            point = maximise(self.at, self.parameters.box, self.names, start, self.landmarks)
        except NoAnswerError as problem:
            self.require_working_model()
            raise type(problem)(f"No maximum likelihood estimate. {problem}") from None
        return np.asarray(frozen(point))

    @cached_property
    def landmarks(self) -> Array:
        """Values near which a likelihood is apt to peak: the data, or some of their quantiles."""
        ordered = np.sort(self.x, axis=None)
        chosen = ordered[np.linspace(0, len(ordered) - 1, min(len(ordered), 41)).astype(int)]
        start = np.empty(0) if self.model.start is None else self.model.start
        return np.concatenate([chosen, [(ordered[0] + ordered[-1]) / 2], start])

    def require_working_model(self) -> None:
        """If the model is undefined wherever it is tried, raise the error that says why."""
        if np.isnan(self.at(self.model.trial_points)).all():
            self.log(**self.parameters.unpack(self.model.trial_points[0]))

    def __repr__(self) -> str:
        return f"Likelihood of {', '.join(self.names)} from {len(self.x)} observations"

    def sum_terms(self, points: Array, used: Real = True) -> Array:
        """Return the log-likelihood at points (m, p) inside the bounds, from the data `used`."""
        if self._near_peak is None or used is not True or not len(points):
            return self._summed(points, used)
        logs = self._near_peak(self.parameters.box.to_free(points))
        if (far := np.isnan(logs)).any():
            logs[far] = self._summed(points[far], used)
        return logs

    def _summed(self, points: Array, used: Real) -> Array:
        terms = self._terms if used is True else Terms(self.model, self.x, self.censored)
        return terms.total(points, used)

    @cached_property
    def _terms(self) -> Terms:
        return Terms(self.model, self.x, self.censored).distinct()

    def slopes(self, points: Array, mixed: bool = True) -> tuple[Array, Array]:
        """Return the log-likelihood's gradients and Hessians at points (m, p); NaN if undefined."""
        exact = [self.model.score, self.model.hessian] if self.censored is None else [None, None]
        box, size = self.parameters.box, len(self.names)
        found = (
            [] if all(exact) else list(derivatives(self.at, points, box.low, box.high, mixed=mixed))
        )
        for order, formula in enumerate(exact, 1):
            if formula is not None:
                rows = [formula(self.x, **self.parameters.unpack(point)) for point in points]
                found[order - 1 : order] = [np.reshape(rows, (len(points), *[size] * order))]
        return found[0], found[1]

    def _derivative(self, points: Array, order: int) -> Array:
        flat = points.reshape(-1, len(self.names))
        found = self.slopes(flat, mixed=order == 2)[order - 1]
        for point in flat[~np.isfinite(found).reshape(len(flat), -1).all(axis=1)][:1]:
            raise NoAnswerError(
                f"The log-likelihood has no derivative at {self.parameters.describe(point)}: that "
                "is on a bound, or where the likelihood is zero."
            )
        return found
