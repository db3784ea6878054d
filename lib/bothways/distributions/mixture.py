"""Weighted averages of distributions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bothways import inputs
from bothways.arrays import Array, Function, Real, frozen
from bothways.display.formatting import figure
from bothways.distributions.base import Distribution
from bothways.distributions.discrete import Discrete
from bothways.distributions.family import Family
from bothways.distributions.joint import Joint
from bothways.errors import InputError
from bothways.lazy import cached_property
from bothways.numerics.roots import solve
from bothways.numerics.special import log_sum_exp

_MOST_TERMS = 2**20  # held in memory at once


class Mixture:
    """p(x) = sum of weights[k] components[k].pdf(x); equal weights if none are given.

    `components` is a list, or one family with a list for a parameter. The components are all
    continuous, all counts or all joint, and the mixture answers the same calls as they do.

    >>> from bothways import Normal
    >>> Mixture(components=Normal(mean=[-50, 50], sd=1)).hpd(0.95)
    [-51.96, -48.04] and [48.04, 51.96]
    """

    def __new__(cls, *positional: Any, components: Any = None, weights: Real = None) -> Any:
        """Pick the kind of mixture that suits the components."""
        if cls is not Mixture:
            return super().__new__(cls)
        if positional:
            raise InputError("Name the arguments, as in Mixture(components=[...], weights=[...]).")
        parts = components if isinstance(components, Sequence) else [components]
        for kind, mixture in (Discrete, CountMixture), (Joint, JointMixture):
            if parts and all(isinstance(part, kind) for part in parts):
                return super().__new__(mixture)
        if parts and all(isinstance(part, Distribution) and not part.discrete for part in parts):
            return super().__new__(ContinuousMixture)
        raise InputError(
            f"components is {components!r}, but it must be a list of distributions that are all "
            "continuous, all counts or all joint."
        )

    def __init__(self, *, components: Any, weights: Real = None) -> None:
        self._batch = None if isinstance(components, Sequence) else components
        if self._batch is None:
            self.__dict__["components"] = tuple(components)
        for part in components if self._batch is None else [components]:
            part.require_proper()
            if len(part.shape) != (self._batch is not None) or (
                part.shape and isinstance(part, Joint)
            ):
                raise InputError(f"components holds {part}; give a list of single distributions.")
        count = len(components) if self._batch is None else components.shape[0]
        weights = np.full(count, 1 / count) if weights is None else weights
        self.weights: Array = frozen(inputs.probabilities(weights, "weights"))
        if self.weights.shape != (count,):
            raise InputError(f"There are {count} components and {self.weights.size} weights.")

    @cached_property
    def components(self) -> tuple[Any, ...]:
        """The distributions that are averaged."""
        assert isinstance(self._batch, Family)
        family, parameters = type(self._batch), self._batch.parameters
        rows = zip(*np.broadcast_arrays(*parameters.values()), strict=True)
        return tuple(family(**dict(zip(parameters, row, strict=True))) for row in rows)

    def __repr__(self) -> str:
        if len(self.weights) > 6:
            return f"Mixture of {len(self.weights)} distributions"
        terms = zip(self.weights, self.components, strict=True)
        return " + ".join(f"{figure(weight, 4)} {part}" for weight, part in terms)

    def _each(self, method: str, *x: Real) -> Array:
        """Call a method of every component that has weight; they run along the last axis."""
        used = self.weights > 0
        if self._batch is not None:
            answers = getattr(self._batch, method)(*(np.asarray(v)[..., None] for v in x))
            return np.asarray(answers)[..., used]
        parts = (part for part, kept in zip(self.components, used, strict=True) if kept)
        return np.stack([getattr(part, method)(*x) for part in parts], axis=-1)

    @cached_property
    def _used(self) -> Array:
        return self.weights[self.weights > 0]

    def _reduce(self, method: str, x: Real, combine: Function) -> Real:
        size = max(_MOST_TERMS // len(self.weights), 1)
        if np.size(x) <= size or isinstance(self, Joint):
            return combine(self._each(method, x))
        blocks = np.array_split(np.ravel(x), -(-np.size(x) // size))
        return np.concatenate([combine(self._each(method, b)) for b in blocks]).reshape(x.shape)

    def _logpdf(self, x: Real) -> Real:
        return self._reduce("logpdf", x, lambda logs: log_sum_exp(logs + np.log(self._used)))

    def _mean(self) -> Real:
        return self._each("mean") @ self._used

    def _rvs(self, size: tuple[int, ...], rng: np.random.Generator) -> Real:
        counts = rng.multinomial(int(np.prod(size)), self.weights)
        pairs = zip(self.components, counts, strict=True)
        draws = np.concatenate([part.rvs(count, rng=rng) for part, count in pairs])
        return rng.permutation(draws).reshape(size + draws.shape[1:])


class UnivariateMixture(Mixture, Distribution):
    """A mixture of distributions of one quantity."""

    @cached_property
    def _ends(self) -> Array:
        """The ends of the components' supports."""
        parts = [self._batch] if self._batch is not None else self.components
        return np.concatenate([np.ravel(end) for part in parts for end in part.support()])

    def _support(self) -> tuple[Real, Real]:
        return self._ends.min(), self._ends.max()

    def _cdf(self, x: Real) -> Real:
        return self._reduce("cdf", x, lambda each: np.minimum(each @ self._used, 1))

    def _sf(self, x: Real) -> Real:
        return self._reduce("sf", x, lambda each: np.minimum(each @ self._used, 1))

    def _var(self) -> Real:
        mean = self._mean()
        if not np.isfinite(mean):
            return np.abs(mean)
        return (self._each("var") + (self._each("mean") - mean) ** 2) @ self._used


class CountMixture(UnivariateMixture, Discrete):
    """A mixture of distributions on the whole numbers."""


class ContinuousMixture(UnivariateMixture):
    """A mixture of densities. Its quantile lies between those of its components."""

    def _ppf(self, q: Real) -> Real:
        return solve(lambda x, q: self._cdf(x) - q, *self._bracket("ppf", q), q)

    def _isf(self, q: Real) -> Real:
        return solve(lambda x, q: q - self._sf(x), *self._bracket("isf", q), q)

    def _bracket(self, method: str, q: Real) -> tuple[Real, Real]:
        low = self._reduce(method, q, lambda each: each.min(axis=-1))
        high = self._reduce(method, q, lambda each: each.max(axis=-1))
        return np.maximum(low, -1e300), np.minimum(high, 1e300)

    def _grid(self) -> Array:
        # A density can jump where a component starts or stops, so look on both sides.
        ends = np.unique(self._ends)
        ends = np.concatenate([ends, np.nextafter(ends, np.inf), np.nextafter(ends, -np.inf)])
        if len(self.weights) > 64:
            inner = np.append(Distribution._grid(self), self._each("median"))
        else:
            inner = np.concatenate([part.grid() for part in self.components])
        return np.clip(np.append(inner, ends[np.abs(ends) < 1e300]), *self._support())

    def _quadrature(self, fineness: int) -> tuple[Array, Array]:
        values, weights = zip(*(part.quadrature(fineness) for part in self.components), strict=True)
        shares = np.repeat(self.weights, [len(each) for each in weights])
        return np.concatenate(values), np.concatenate(weights) * shares

    def _expect(self, f: Function) -> float:
        if len(self.weights) > 8:
            return super()._expect(f)
        pairs = zip(self.weights, self.components, strict=True)
        return float(sum(weight * part.expect(f) for weight, part in pairs if weight > 0))


class JointMixture(Mixture, Joint):
    """A mixture of joint distributions. Its marginals are mixtures of theirs."""

    def __init__(self, *, components: Any, weights: Real = None) -> None:
        super().__init__(components=components, weights=weights)
        if len({(part.dimension, part.discrete) for part in self.components}) > 1:
            raise InputError("The components must have one dimension, and be all counts or none.")
        self.discrete = self.components[0].discrete

    @property
    def dimension(self) -> int:
        """The number of quantities."""
        return int(self.components[0].dimension)

    def __getitem__(self, key: Any) -> Any:
        """Return a marginal distribution."""
        return Mixture(components=[part[key] for part in self.components], weights=self.weights)

    def _cov(self) -> Array:
        gaps = self._each("mean") - self._mean()[:, None]
        return np.asarray(self._each("cov") @ self._used + (gaps * self._used) @ gaps.T)
