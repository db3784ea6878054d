"""Symmetric families on the whole line, with density f((x - location) / scale) / scale."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from scipy import special

from bothways import inputs
from bothways.arrays import Array, Real, where
from bothways.distributions.continuous import Continuous
from bothways.distributions.family import Information
from bothways.distributions.region import Region
from bothways.errors import InputError
from bothways.inputs import POSITIVE, REAL
from bothways.numerics.special import t_quantile


class Symmetric(Continuous):
    """X = location + scale * Z, where Z is symmetric about 0. Subclasses describe Z."""

    location: Real
    scale: Real

    @abstractmethod
    def _standard_logpdf(self, z: Real) -> Real: ...

    @abstractmethod
    def _standard_cdf(self, z: Real) -> Real: ...

    @abstractmethod
    def _standard_ppf(self, q: Real) -> Real: ...

    def _support(self) -> tuple[Real, Real]:
        return -np.inf, np.inf

    def _outside(self, x: Real) -> Real:
        return False

    def _logpdf(self, x: Real) -> Real:
        return self._standard_logpdf((x - self.location) / self.scale) - np.log(self.scale)

    def _cdf(self, x: Real) -> Real:
        return self._standard_cdf((x - self.location) / self.scale)

    def _sf(self, x: Real) -> Real:
        return self._standard_cdf((self.location - x) / self.scale)

    def _ppf(self, q: Real) -> Real:
        return self.location + self.scale * self._standard_ppf(q)

    def _isf(self, q: Real) -> Real:
        return self.location - self.scale * self._standard_ppf(q)

    @np.errstate(all="ignore")
    def _equal_tails(self, tail: float) -> tuple[Real, Real]:
        reach = self.scale * self._standard_ppf(tail)
        return self.location + reach, self.location - reach

    def _mean(self) -> Real:
        return self.location

    def _mode(self) -> Real:
        return self.location

    def _hpd(self, level: float) -> Region:
        return self.interval(level)

    def _spread(self) -> float:
        return float(self.scale)


class Normal(Symmetric):
    """N(mean, variance): p(x) = exp(-(x - mean)^2 / (2 variance)) / sqrt(2 pi variance).

    Give either `variance` or `sd`.

    >>> Normal(mean=1, sd=2)
    Normal(mean=1, variance=4)
    """

    domains: ClassVar = {"mean": REAL, "variance": POSITIVE}
    alternatives: ClassVar = {"sd": "variance"}
    variance: Real

    def __init__(self, *, mean: Real, variance: Real = None, sd: Real = None) -> None:
        self._keep(mean=mean, variance=inputs.variance_or_sd(variance, sd))
        self.__dict__.update(location=self._values["mean"], scale=np.sqrt(self.variance))

    @classmethod
    def matching_moments(cls, mean: float, variance: float) -> dict[str, float]:
        """Return the two moments themselves."""
        return {"mean": mean, "variance": variance}

    @classmethod
    def maximum_likelihood(cls, x: Array) -> dict[str, float]:
        """Return the sample's mean, and its variance with divisor n."""
        return {"mean": x[0] + (x - x[0]).mean(), "variance": (x - x[0]).var()}

    def information(self) -> Information:
        """Return 1 / variance for the mean and 1 / (2 variance^2) for the variance."""
        precision = 1 / self.variance
        return {("mean", "mean"): precision, ("variance", "variance"): precision**2 / 2}

    def _standard_logpdf(self, z: Real) -> Real:
        return -0.5 * (z * z + np.log(2 * np.pi))

    def _standard_cdf(self, z: Real) -> Real:
        return special.ndtr(z)

    def _standard_ppf(self, q: Real) -> Real:
        return special.ndtri(q)

    def _logsf(self, x: Real) -> Real:
        return special.log_ndtr((self.location - x) / self.scale)

    def _var(self) -> Real:
        return self.variance

    def _rvs(self, size: tuple[int, ...], rng: np.random.Generator) -> Real:
        return rng.normal(self.location, self.scale, size)


class StudentT(Symmetric):
    """Student's t: p(x) is proportional to (1 + z^2 / df)^(-(df + 1) / 2).

    Here z = (x - location) / scale. The notation t_df(location, scale^2) holds the square of the
    scale, which can be given as `scale_squared`. The variance is scale^2 df / (df - 2).

    >>> StudentT(df=4, location=1, scale_squared=9).var()
    18.0
    """

    domains: ClassVar = {"df": POSITIVE, "location": REAL, "scale": POSITIVE}
    alternatives: ClassVar = {"scale_squared": "scale"}
    df: Real

    def __init__(
        self, *, df: Real, location: Real = 0, scale: Real = None, scale_squared: Real = None
    ) -> None:
        if scale_squared is not None:
            if scale is not None:
                raise InputError("Both scale and scale_squared are given; give only one.")
            scale = np.sqrt(inputs.numbers(scale_squared, "scale_squared", POSITIVE))
        self._keep(df=df, location=location, scale=1 if scale is None else scale)

    def information(self) -> Information:
        """Return the information about the location, the scale and the degrees of freedom."""
        df, scale = self.df, self.scale
        trigammas = special.zeta(2, df / 2) - special.zeta(2, (df + 1) / 2)
        return {
            ("location", "location"): (df + 1) / (df + 3) / scale**2,
            ("scale", "scale"): 2 * df / (df + 3) / scale**2,
            ("df", "scale"): -2 / ((df + 1) * (df + 3) * scale),
            ("df", "df"): trigammas / 4 - (df + 5) / (2 * df * (df + 1) * (df + 3)),
        }

    def _standard_logpdf(self, z: Real) -> Real:
        constant = np.log(special.poch(self.df / 2, 0.5) / np.sqrt(np.pi * self.df))
        return constant - (self.df + 1) / 2 * np.log1p(z * z / self.df)

    def _standard_cdf(self, z: Real) -> Real:
        return special.stdtr(self.df, z)

    def _standard_ppf(self, q: Real) -> Real:
        return t_quantile(self.df, q)

    def _mean(self) -> Real:
        return where(self.df > 1, self.location, np.nan)

    def _var(self) -> Real:
        finite = self.scale**2 * self.df / (self.df - 2)
        return where(self.df > 2, finite, where(self.df > 1, np.inf, np.nan))

    def _rvs(self, size: tuple[int, ...], rng: np.random.Generator) -> Real:
        return self.location + self.scale * rng.standard_t(self.df, size)


class Cauchy(StudentT):
    """Student's t with one degree of freedom: p(x) = 1 / (pi scale (1 + z^2)). It has no mean.

    >>> round(Cauchy(location=0, scale=1).sf(2), 6)
    0.147584
    """

    domains: ClassVar = {"location": REAL, "scale": POSITIVE}
    alternatives: ClassVar = {}
    df = np.float64(1)

    def __init__(self, *, location: Real = 0, scale: Real = 1) -> None:
        self._keep(location=location, scale=scale)


class Laplace(Symmetric):
    """The double exponential: p(x) = exp(-|x - location| / scale) / (2 scale).

    >>> Laplace(location=0, scale=3).var()
    18.0
    """

    domains: ClassVar = {"location": REAL, "scale": POSITIVE}

    def __init__(self, *, location: Real = 0, scale: Real = 1) -> None:
        self._keep(location=location, scale=scale)

    @classmethod
    def matching_moments(cls, mean: float, variance: float) -> dict[str, float]:
        """Solve variance = 2 scale^2."""
        return {"location": mean, "scale": np.sqrt(variance / 2)}

    def information(self) -> Information:
        """Return 1 / scale^2 for each parameter, as the variance of the score."""
        return {(name, name): self.scale**-2 for name in self.domains}

    def _standard_logpdf(self, z: Real) -> Real:
        return -np.abs(z) - np.log(2)

    def _standard_cdf(self, z: Real) -> Real:
        tail = np.exp(-np.abs(z)) / 2
        return np.where(z < 0, tail, 1 - tail)

    def _standard_ppf(self, q: Real) -> Real:
        return np.where(q < 0.5, np.log(2 * q), -np.log(2 * (1 - q)))

    def _var(self) -> Real:
        return 2 * self.scale**2
