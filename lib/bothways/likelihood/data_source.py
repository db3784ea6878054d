"""What a model says about its data: their density, their range and how to simulate them."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from bothways import inputs
from bothways.arrays import Array, Real
from bothways.distributions import Distribution, Family, Joint
from bothways.errors import ImproperError, InputError, NoAnswerError
from bothways.lazy import cached_property
from bothways.likelihood import information
from bothways.likelihood.evaluation import table_of
from bothways.likelihood.parameters import Parameters


class DataSource:
    """The part of a `Model` that learns, by trying a few values, what kind of data it describes."""

    _sampling: Callable[..., Any] | None = None
    _family: type[Family] | None = None

    def __init__(
        self,
        logpdf: Callable[..., Real],
        parameters: Mapping[str, Any],
        support: tuple[float | None, float | None] | None,
        discrete: bool,
        logsf: Callable[..., Real] | None,
        simulate: Callable[..., Real] | None,
        start: Mapping[str, float] | None,
        vectorized: bool,
    ) -> None:
        inputs.switches(discrete=discrete, vectorized=vectorized)
        self.parameters = Parameters(parameters)
        self.logpdf = inputs.function(logpdf, "logpdf")
        self.support = None if support is None else inputs.bounds(support, "support")
        self.discrete, self.vectorized = discrete, vectorized
        self.logsf, self.simulator = logsf, simulate
        self.start = None if start is None else self.parameters.point(start, "start")

    def terms(self, x: Array, points: Array, censored: Real = None) -> Array:
        """Return log p(x_j | point i) in row i and column j; log P(X > x_j) where censored."""

        def table(f: Any, x: Array) -> Array:
            return table_of(f, self.parameters, x, points, self.vectorized)

        if censored is None:
            return table(self.logpdf, x)
        if self.family is None or self.design_size:  # a term may depend on its position
            return np.where(censored, table(self.logsf, x), table(self.logpdf, x))
        terms = np.empty((len(points), len(x)))
        terms[:, censored] = table(self.logsf, x[censored])
        terms[:, ~censored] = table(self.logpdf, x[~censored])
        return terms

    def simulator_at(self, point: Array, n: int) -> Callable[[int, np.random.Generator], Array]:
        """Return a function that simulates a given number of samples, each of n observations."""
        if self.simulator is not None:
            return lambda count, rng: np.array([self._draw(point, n, rng) for _ in range(count)])
        law = self._law(point)
        return lambda count, rng: np.asarray(law.rvs((count, n), rng=rng), dtype=float)

    @cached_property
    def data_domain(self) -> inputs.Domain:
        """The values that an observation can take, whatever the parameters."""
        (low, high), whole = self.support or (-np.inf, np.inf), self.discrete
        if len(self._samples) > 1 and isinstance(self._samples[0], Distribution):
            (a, b), (c, d) = (law.support() for law in self._samples[:2])
            low = float(np.min(a)) if np.array_equal(a, c) else low
            high = float(np.max(b)) if np.array_equal(b, d) else high
            whole = hasattr(self._samples[0], "pmf")
        return inputs.between(low, high, whole)

    @property
    def made_from_distribution(self) -> bool:
        """Whether the model knows its sampling distribution, and not just a log-density."""
        return self._sampling is not None

    @property
    def knows_its_distribution(self) -> bool:
        """Whether the model can average over its data without simulating."""
        return self._sampling is not None or (self.support is not None and not self.design_size)

    @cached_property
    def support_moves(self) -> bool:
        """Whether the values that the data can take are known to depend on the parameters."""
        supports = [law.support() for law in self._samples if isinstance(law, Distribution)]
        return len(supports) > 1 and not all(map(np.array_equal, *supports))

    @property
    def family(self) -> type[Family] | None:
        """The family that the model was made from, if any."""
        return self._family

    def distributions(self, points: Array) -> Any:
        """Return one family with array parameters: the sampling distribution at each point."""
        if self._sampling is None or self.design_size or self.has_vector_data:
            raise NoAnswerError(
                "That needs the distribution of one new number: a family, or "
                "Model.from_distribution without covariates."
            )
        return self._sampling(**self.parameters.unpack(points))

    @property
    def has_vector_data(self) -> bool:
        """Whether each observation is a vector."""
        return any(isinstance(law, Joint) for law in self._samples)

    @cached_property
    def design_size(self) -> int | None:
        """The number of observations, if known covariates fix it."""
        if self._samples:
            return self._samples[0].shape[-1] if self._samples[0].shape else None
        x = np.clip([1.0], self.data_domain.low, self.data_domain.high)
        with np.errstate(all="ignore"):
            width = self.terms(x, self.trial_points[:1]).shape[1]
        return width if width > 1 else None

    @cached_property
    def trial_points(self) -> Array:
        """A few unremarkable points, at which to learn what kind of model this is."""
        size = len(self.parameters)
        free = np.outer([0.3, 0.7, -0.4, -0.9, 4, 5, 30, 31], np.arange(1, size + 1) / size)
        points = self.parameters.box.from_free(free)
        return points if self.start is None else np.vstack([self.start, points])

    @cached_property
    def _samples(self) -> list[Any]:
        """The sampling distributions at the first two trial points that the model accepts."""
        laws: list[Any] = []
        for point in self.trial_points if self._sampling is not None else []:
            try:
                laws.append(self._law(point))
            except (InputError, ImproperError):
                continue
            if len(laws) == 2:
                break
        return laws

    def _law(self, point: Array) -> Any:
        if self._sampling is not None:
            return self._sampling(**self.parameters.unpack(point))
        if self.support is None:
            raise self._lacks("The distribution of an observation")
        if self.design_size is not None:
            raise InputError(
                "This model's observations differ by covariates, so support= cannot describe them. "
                "Use Model.from_distribution, or give simulate=."
            )

        def logpdf(x: Array) -> Array:
            with np.errstate(all="ignore"):
                return np.asarray(self.terms(x, point[None])[0])

        return information.law_on_support(logpdf, *self.support, self.discrete)

    def _draw(self, point: Array, size: int, rng: np.random.Generator) -> Array:
        if self.simulator is not None:
            values = self.parameters.unpack(point)
            return np.asarray(inputs.numbers(self.simulator(size, rng, **values), "simulate(...)"))
        if self._sampling is None and self.support is None:
            raise self._lacks("Simulation")
        return np.asarray(self._law(point).rvs(size, rng=rng))

    def _lacks(self, job: str) -> InputError:
        return InputError(
            f"{job} needs more than the log-density. Give the model support=(low, high) or "
            "simulate=, or build it with Model.from_distribution."
        )
