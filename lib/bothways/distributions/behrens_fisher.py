"""The difference of two independent Student t variables."""

from typing import ClassVar

import numpy as np

from bothways import inputs
from bothways.arrays import Array, Real
from bothways.distributions.contrast import Contrast
from bothways.distributions.location_scale import StudentT, Symmetric
from bothways.inputs import POSITIVE, REAL
from bothways.lazy import cached_property

_ANGLE = inputs.Domain("an angle in radians, above 0 and up to pi / 2", 1e-150, np.pi / 2)


class BehrensFisher(Symmetric):
    """X = location + scale (T1 sin(angle) - T2 cos(angle)), for independent t variables T1, T2.

    It is the posterior of the difference of two normal means whose variances are unknown and
    unequal. The parameters are single numbers.

    >>> round(BehrensFisher(df1=6, df2=6, angle=np.pi / 4).ppf(0.975), 4)
    2.4359
    """

    domains: ClassVar = {
        "df1": POSITIVE,
        "df2": POSITIVE,
        "angle": _ANGLE,
        "location": REAL,
        "scale": POSITIVE,
    }
    df1: Real
    df2: Real
    angle: Real

    def __init__(
        self, *, df1: float, df2: float, angle: float, location: float = 0, scale: float = 1
    ) -> None:
        given = zip(self.domains, (df1, df2, angle, location, scale), strict=True)
        self._keep(**{name: inputs.number(value, name) for name, value in given})

    @classmethod
    def of(cls, first: StudentT, second: StudentT) -> "BehrensFisher":
        """Return the distribution of the first less the second."""
        return cls(
            df1=first.df,
            df2=second.df,
            angle=np.arctan2(first.scale, second.scale),
            location=first.location - second.location,
            scale=np.hypot(first.scale, second.scale),
        )

    @cached_property
    def _standard(self) -> Contrast:
        first = StudentT(df=self.df1, scale=np.sin(self.angle))
        return Contrast(first, StudentT(df=self.df2, scale=np.cos(self.angle)))

    def _standard_logpdf(self, z: Real) -> Real:
        return self._standard.logpdf(z)

    def _standard_cdf(self, z: Real) -> Real:
        tail = self._standard.cdf(-np.abs(z))
        return np.where(z < 0, tail, 1 - tail)

    def _standard_ppf(self, q: Real) -> Real:
        return np.sign(0.5 - q) * self._standard.ppf(np.minimum(q, 1 - q))

    def _grid(self) -> Array:
        return np.asarray(self.location + self.scale * self._standard.grid())

    def _mean(self) -> Real:
        return self.location if min(self.df1, self.df2) > 1 else np.nan

    def _var(self) -> Real:
        return self.scale**2 * self._standard.var() if min(self.df1, self.df2) > 1 else np.nan

    def _rvs(self, size: tuple[int, ...], rng: np.random.Generator) -> Real:
        return self.location + self.scale * self._standard.rvs(size, rng=rng)
