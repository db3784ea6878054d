"""The joint distribution of a normal mean, or regression coefficients, and their precision."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import xlogy

from bothways import inputs
from bothways.arrays import Array, Real, frozen
from bothways.distributions.elliptical import MultivariateNormal, MultivariateStudentT
from bothways.distributions.family import Family
from bothways.distributions.gamma import Gamma, InverseGamma
from bothways.distributions.joint import Joint
from bothways.distributions.location_scale import Normal, StudentT
from bothways.errors import InputError
from bothways.inputs import NON_NEGATIVE, POSITIVE, REAL
from bothways.lazy import cached_property


class NormalGamma(Family, Joint):
    """theta given phi is N(mean, 1 / (weight phi)), and the precision phi is G(shape, rate).

    `weight` is the number of observations that the guess `mean` is worth. The precision's law
    can also be given as `df` and a guess `variance`: shape = df / 2, rate = df variance / 2.
    For a vector theta, `weight` is a matrix. Points are (theta, phi).

    Improper if the weight or the rate is 0, or the shape is 0 or less.

    >>> belief = NormalGamma(mean=10, weight=4, df=6, variance=9)
    >>> belief["mean"], belief["precision"]
    (StudentT(df=6, location=10, scale=1.5), Gamma(shape=3, rate=27))
    """

    domains: ClassVar = {"mean": REAL, "weight": NON_NEGATIVE, "shape": REAL, "rate": NON_NEGATIVE}
    weight: Real
    rate: float

    def __init__(
        self,
        *,
        mean: Real,
        weight: Real,
        shape: float | None = None,
        rate: float | None = None,
        df: float | None = None,
        variance: float | None = None,
    ) -> None:
        given = [value is not None for value in (shape, rate, df, variance)]
        if given == [False, False, True, True]:
            shape = inputs.number(df, "df", NON_NEGATIVE) / 2
            rate = shape * inputs.number(variance, "variance", POSITIVE)
        elif given != [True, True, False, False]:
            raise InputError("Give either shape and rate, or df and variance.")
        mean = inputs.numbers(mean, "mean")
        if mean.ndim:
            weight = inputs.symmetric_matrix(weight, "weight", len(inputs.vector(mean, "mean")))
        else:
            weight = inputs.number(weight, "weight", NON_NEGATIVE)
        shape, rate = inputs.number(shape, "shape"), inputs.number(rate, "rate", NON_NEGATIVE)
        self._store({"mean": frozen(mean), "weight": frozen(weight), "shape": shape, "rate": rate})
        self._improper_if(np.bool_(not np.any(self.root) or shape <= 0 or rate == 0))

    @classmethod
    def reference(cls, size: int | None = None) -> "NormalGamma":
        """Return the prior p(theta, phi) = 1 / phi, for one mean or `size` coefficients."""
        if size is None:
            return cls(mean=0, weight=0, shape=-0.5, rate=0)
        return cls(mean=np.zeros(size), weight=np.zeros((size, size)), shape=-size / 2, rate=0)

    @classmethod
    def of_root(cls, mean: Real, root: Array, shape: float, rate: float) -> Self:
        """Return the member whose weight is root' root. The root keeps twice the digits."""
        belief, root = cls.__new__(cls), root * np.copysign(1, root.diagonal())[:, None]
        weight = frozen(root.T @ root) if np.ndim(mean) else float(root[0, 0] ** 2)
        belief._store({"mean": frozen(mean), "weight": weight, "shape": shape, "rate": rate})
        belief.__dict__["root"] = frozen(root)
        belief._improper_if(np.bool_(not root.diagonal().all() or shape <= 0 or rate == 0))
        return belief

    @property
    def location(self) -> Real:
        """The centre of theta."""
        return self._values["mean"]

    @property
    def alpha(self) -> float:
        """The shape of the precision's gamma distribution: half the degrees of freedom."""
        return float(self._values["shape"])

    @property
    def dimension(self) -> int:
        """The number of quantities: those in theta, and phi."""
        return int(np.size(self.location)) + 1

    @cached_property
    def root(self) -> Array:
        """The upper-triangular R with R'R = weight."""
        weight = np.atleast_2d(self.weight)
        if len(weight) == 1 and weight[0, 0] >= 0:
            return np.sqrt(weight)
        return inputs.cholesky_root(weight, "weight").T if weight.any() else weight

    def __getitem__(self, key: Any) -> Any:
        """Return the marginal of "mean", "precision" or "variance"."""
        inputs.choice(key, "The marginal", ("mean", "precision", "variance"))
        self.require_proper()
        if key == "precision":
            return Gamma(shape=self.alpha, rate=self.rate)
        if key == "variance":
            return InverseGamma(shape=self.alpha, scale=self.rate)
        square, df = self._inverse_weight() * self.rate / self.alpha, 2 * self.alpha
        if np.ndim(self.location):
            return MultivariateStudentT(df=df, location=self.location, scale_matrix=square)
        return StudentT(df=df, location=self.location, scale_squared=square)

    def given(self, *, mean: Real = None, precision: float | None = None) -> Any:
        """Return the precision's distribution given the mean, or the mean's given the precision."""
        if (mean is None) == (precision is None):
            raise InputError("Give exactly one of mean and precision.")
        self.require_proper()
        if mean is not None:
            theta = inputs.numbers(mean, "mean")
            square = self._square(theta if np.ndim(self.location) else theta[..., None])
            return Gamma(shape=self.alpha + (self.dimension - 1) / 2, rate=self.rate + square / 2)
        covariance = self._inverse_weight() / inputs.numbers(precision, "precision", POSITIVE)
        if np.ndim(self.location):
            return MultivariateNormal(mean=self.location, covariance=covariance)
        return Normal(mean=self.location, variance=covariance)

    def _inverse_weight(self) -> Real:
        if not np.ndim(self.location):
            return 1 / self.weight
        inverse = np.linalg.inv(self.root)
        return inverse @ inverse.T

    def _square(self, theta: Array) -> Real:
        return (((theta - self.location) @ self.root.T) ** 2).sum(axis=-1)

    def _spread(self) -> float | None:
        return float(self["mean"].scale) if self.proper and not np.ndim(self.location) else None

    def _logpdf(self, x: Array) -> Real:
        phi = x[..., -1]
        normal = (
            xlogy((self.dimension - 1) / 2, phi / (2 * np.pi)) - phi * self._square(x[..., :-1]) / 2
        )
        value = normal + np.log(np.diag(self.root)).sum() + self["precision"].logpdf(phi)
        return np.where(phi > 0, value, -np.inf)

    def _mean(self) -> Real:
        return np.append(self["mean"].mean(), self.alpha / self.rate)

    def _cov(self) -> Array:
        cov = np.zeros((self.dimension, self.dimension))
        cov[:-1, :-1] = (
            self._inverse_weight() * self.rate / (self.alpha - 1 if self.alpha > 1 else np.nan)
        )
        cov[-1, -1] = self.alpha / self.rate / self.rate
        return cov

    def _rvs(self, size: tuple[int, ...], rng: np.random.Generator) -> Real:
        phi = rng.standard_gamma(self.alpha, (*size, 1)) / self.rate
        z = rng.standard_normal((*size, self.dimension - 1)) @ np.linalg.inv(self.root).T
        return np.concatenate([self.location + z / np.sqrt(phi), phi], axis=-1)
