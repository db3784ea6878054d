"""A statistical model: the log-density of the data, with named parameters."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import copy
from functools import partial
from typing import Any, Self

import numpy as np

from bothways import inputs
from bothways.arrays import Array, Real, Seed, frozen
from bothways.distributions import Distribution, Family, Law
from bothways.errors import ImproperError, InputError, NoAnswerError
from bothways.lazy import cached_property
from bothways.likelihood import information
from bothways.likelihood.data_source import DataSource
from bothways.likelihood.evaluation import ShapeError, forgiving
from bothways.likelihood.joint_prior import read_prior


class Model(DataSource):
    """A statistical model of your own, written as a log-density.

    log p(x | theta) for independent observations.

    `logpdf(x, **parameters)` returns one term for each observation. Each parameter arrives as a
    column of values, so ordinary NumPy code evaluates them all at once; if yours cannot, pass
    `vectorized=False`. `parameters` maps names to bounds (low, high), with None for no bound.
    A list of bounds makes a vector, which arrives with a row for each value: write `b @ X.T`.

    The rest is optional, and a call that needs a missing piece names it:

    - `prior`: for approximating or sampling the posterior. A dict gives each parameter a
      distribution, or a function of other parameters that returns one. It can also be a joint
      distribution, a function giving the log-density up to a constant, or "flat".
    - `support=(low, high)`, with `discrete=True` for whole numbers, or
      `simulate(size, rng, **parameters)`: for expected information and simulation.
    - `logsf(x, **parameters)`, which is log P(X > x): for censored data.
    - `score` and `hessian`, called with the data and one value of each parameter: the exact
      derivatives of the whole log-likelihood, in place of finite differences.
    - `start`, a dict of values: where the search for the maximum begins.

    `from_family` and `from_distribution` fill these in for you.

    >>> coin = Model(
    ...     lambda x, p: x * np.log(p) + (1 - x) * np.log(1 - p),
    ...     parameters={"p": (0, 1)}, support=(0, 1), discrete=True,
    ... )
    >>> round(coin.information(p=0.2), 8)
    6.25
    """

    def __init__(
        self,
        logpdf: Callable[..., Real],
        parameters: Mapping[str, Any],
        *,
        prior: Any = None,
        support: tuple[float | None, float | None] | None = None,
        discrete: bool = False,
        logsf: Callable[..., Real] | None = None,
        simulate: Callable[..., Real] | None = None,
        score: Callable[..., Real] | None = None,
        hessian: Callable[..., Real] | None = None,
        start: Mapping[str, float] | None = None,
        vectorized: bool = True,
    ) -> None:
        inputs.optional_functions(logsf=logsf, simulate=simulate, score=score, hessian=hessian)
        super().__init__(logpdf, parameters, support, discrete, logsf, simulate, start, vectorized)
        self.score, self.hessian = score, hessian
        self.prior = None if prior is None else read_prior(prior, self.parameters)
        self.prior_as_given = prior

    @classmethod
    def from_distribution(
        cls, sampling: Callable[..., Law], parameters: Mapping[str, Any], **options: Any
    ) -> "Model":
        """Make a model from a function that maps the parameters to a distribution.

        >>> from bothways import Poisson
        >>> hours = np.array([1, 2, 5])
        >>> calls = Model.from_distribution(
        ...     lambda rate: Poisson(mean=rate * hours), parameters={"rate": (0, None)}
        ... )
        >>> round(calls.information(rate=4), 8)
        2.0
        """
        inputs.function(sampling, "sampling")

        def law(**values: Real) -> Any:
            made = sampling(**values)
            if not isinstance(made, Law):
                raise TypeError(f"sampling returned {made!r}, which is not a distribution")
            return made

        model = Model(
            lambda x, **values: law(**values).logpdf(x),
            parameters,
            logsf=lambda x, **values: law(**values).logsf(x),
            **options,
        )
        model._sampling = law
        return model

    @classmethod
    def from_family(cls, family: type[Family], prior: Any = None, **fixed: Real) -> "Model":
        """Make a model whose parameters are those of a family, except any given here.

        >>> from bothways import Normal
        >>> Model.from_family(Normal, sd=2)
        Model(mean)
        """
        if not (isinstance(family, type) and issubclass(family, Distribution)):
            raise InputError(
                f"family is {family!r}, but it must be a family of one quantity, such as bw.Gamma "
                "without brackets. For anything else, use Model.from_distribution."
            )
        for name in fixed:
            inputs.choice(name, "A fixed parameter's name", [*family.domains, *family.alternatives])
        taken = {family.alternatives.get(name, name) for name in fixed}
        free = {name: domain for name, domain in family.domains.items() if name not in taken}
        for name in (name for name, domain in free.items() if domain.whole):
            raise InputError(
                f"{name} must be known: Model.from_family({family.__name__}, {name}=)."
            )
        known = {
            name: frozen(inputs.numbers(value, name, family.domains.get(name, inputs.POSITIVE)))
            for name, value in fixed.items()
        }
        bounds = {name: ends for name, ends in family.bounds_given(known).items() if name in free}
        model = cls.from_distribution(partial(family, **known), bounds, prior=prior)
        model._family = family
        return model

    def with_prior(self, prior: Any) -> Self:
        """Return the same model under another prior."""
        other = copy(self)
        other.prior, other.prior_as_given = read_prior(prior, self.parameters), prior
        return other

    def distribution(self, /, *values: float, **named: float) -> Any:
        """Return the distribution of an observation at one value of the parameters."""
        return self._law(self._one_point(values, named))

    def simulate(self, size: int, /, *values: float, rng: Seed = None, **named: float) -> Array:
        """Return `size` observations drawn at one value of the parameters."""
        return self._draw(self._one_point(values, named), size, inputs.generator(rng))

    def information(self, /, *values: Real, rng: Seed = None, **named: Real) -> Real:
        """Return the expected information I(theta) = E[U U'] in one observation.

        If the observations differ by known covariates, it is the information in all of them. It
        is exact to about 8 digits, except with only a simulator: then `rng` seeds an average.
        """
        points = self.parameters.pack(values, named)
        flat = points.reshape(-1, len(self.parameters))
        found = self.information_at(flat, rng)
        for point in flat[~np.isfinite(found).all(axis=(1, 2))][:1]:
            # These raise, with the reason, if the model refuses the values or is not regular.
            if self._sampling is not None:
                self._law(point)
            if not self._has_formula:
                self._information_by_averaging(point, seed=0)
            raise NoAnswerError(
                f"The information is infinite or undefined at {self.parameters.describe(point)}."
            )
        return self.parameters.squeezed(found, points)

    def information_at(self, points: Array, rng: Seed = None) -> Array:
        """Return an information matrix for each row of `points`; NaN where there is none."""
        size = len(self.parameters)
        if self._has_formula:
            assert self._sampling is not None
            chain = partial(information.by_chain_rule, self._sampling, self.parameters)
            return forgiving(chain, points, (size, size))  # type: ignore[arg-type]
        if self._sampling is None and self.support is None and self.simulator is None:
            raise self._lacks("Expected information")
        seed = inputs.seed(rng)  # the same draws at every point
        found = np.full((len(points), size, size), np.nan)
        for row, point in enumerate(points):
            with suppress(NoAnswerError):
                found[row] = self._information_by_averaging(point, seed)
        return found

    def first_guess(self, x: Array) -> Array | None:
        """Return a point from which to climb the likelihood, if one is known."""
        if self.start is not None or self._family is None:
            return self.start
        with np.errstate(all="ignore"):
            guess = self._family.guess(x) if x.var() > 0 else None
        if guess is None:
            return None
        point, box = np.array([guess[name] for name in self.parameters.names]), self.parameters.box
        return point if ((point > box.low) & (point < box.high)).all() else None

    def exact_estimate(self, x: Array, censored: Real = None) -> Array | None:
        """Return the family's own maximum likelihood estimate, if all its parameters are free."""
        if self._family is None or set(self._family.domains) != set(self.parameters.names):
            return None
        with np.errstate(all="ignore"):
            if censored is None:
                found = self._family.maximum_likelihood(x)
            else:
                found = self._family._censored_maximum(x, censored)
        if found is None:
            return None
        point, box = np.array([found[name] for name in self.parameters.names]), self.parameters.box
        return point if ((point > box.low) & (point < box.high)).all() else None

    def __repr__(self) -> str:
        return f"Model({', '.join(self.parameters.names)})"

    @cached_property
    def _has_formula(self) -> bool:
        if self._sampling is None or not self.vectorized:
            return False
        for point in self.trial_points:
            try:
                return (
                    information.by_chain_rule(self._sampling, self.parameters, point[None])
                    is not None
                )
            except (InputError, ImproperError):
                continue
        return False

    def _information_by_averaging(self, point: Array, seed: int) -> Array:
        space = self.parameters

        def terms(x: Array, rows: Array) -> Array:
            return forgiving(partial(self.terms, x), rows, (len(x),))

        if self.support_moves:
            raise NoAnswerError(information.IRREGULAR)
        single = self.design_size is None and not self.has_vector_data
        if single and (self._sampling or self.support):
            try:
                return information.by_quadrature(terms, space, point, self._law(point))
            except ShapeError:
                raise
            except InputError as problem:
                raise NoAnswerError(str(problem)) from None
        rng = np.random.default_rng(seed)
        if single:
            draws = self._draw(point, 100_000, rng)
        else:
            draws = np.array([self._draw(point, self.design_size or 1, rng) for _ in range(2000)])
        return information.by_simulation(terms, space, point, draws)

    def _one_point(self, values: tuple[float, ...], named: Mapping[str, float]) -> Array:
        point = self.parameters.pack(values, named)
        if point.ndim > 1:
            raise InputError("Give a single value of each parameter, not an array.")
        return point


def as_model(model: Any) -> Model:
    """Accept a model, or a family such as `Gamma`, with all its parameters unknown."""
    if isinstance(model, type):
        return Model.from_family(model)
    inputs.instance(model, "model", Model, "a Model, or a family such as bw.Gamma without brackets")
    return model
