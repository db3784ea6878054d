"""A vector's t or normal distribution, held by a square root of its scale matrix.

With x near 1e9, the correlation of intercept and slope rounds to -1. The root still parts them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from scipy import special

from bothways import inputs
from bothways.arrays import Array, Real, frozen, plain
from bothways.display.formatting import figure, percent
from bothways.distributions import ChiSquared, F, MultivariateStudentT, Normal, StudentT
from bothways.errors import InputError
from bothways.lazy import cached_property
from bothways.linear.triangles import triangle_of
from bothways.numerics.special import t_quantile


@dataclass(frozen=True)
class Spread:
    """centre + factor @ z + root(noise) e, where (z, e) is spherical: t, or normal if df is None.

    The `noise` is that of new observations. It enters only the marginals.
    """

    centre: Array
    factor: Array
    df: float | None
    noise: Real = 0

    def of(self, rows: Array, noise: Real = 0) -> "Spread":
        """Return the distribution of rows @ vector, plus noise."""
        factor = (self.factor.T @ rows.T).T  # stored by columns, which suits many rows
        return Spread(rows @ self.centre, factor, self.df, noise)

    def about(self, centre: Array) -> "Spread":
        """Return the same distribution with another centre."""
        return Spread(centre, self.factor, self.df, self.noise)

    @cached_property
    def scales(self) -> Array:
        """Each entry's scale: a standard error, if the centre is an estimate."""
        return np.sqrt(np.einsum("ij,ij->i", self.factor, self.factor) + self.noise)

    @cached_property
    def cholesky(self) -> Array:
        """The lower-triangular L with L L' = factor factor'."""
        return triangle_of(self.factor.T.copy()).T

    def law(self, i: Any = slice(None)) -> Normal | StudentT:
        """Return the marginal of one entry; by default, of each."""
        if self.df is None:
            return Normal(mean=self.centre[i], variance=self.scales[i] ** 2)
        return StudentT(df=self.df, location=self.centre[i], scale=self.scales[i])

    def joint(self) -> MultivariateStudentT:
        """Return the multivariate t distribution."""
        return _FromRoot.of(self)

    def below(self, z: Real) -> Real:
        """Return the probability of less than z scales above the centre."""
        return special.ndtr(z) if self.df is None else special.stdtr(self.df, z)

    def limits(self, tail: float) -> tuple[Array, Array]:
        """Return the ends of each entry's interval, which leaves out `tail` on each side."""
        z = special.ndtri(tail) if self.df is None else t_quantile(float(self.df), tail)
        reach = z * self.scales
        return self.centre + reach, self.centre - reach

    def distance(self, points: Real = 0) -> Real:
        """Return the squared distance of each point from the centre, in units of the scale."""
        gaps = np.transpose(points - self.centre)
        z = scipy.linalg.lapack.dtrtrs(self.cholesky, gaps, lower=True)[0]
        return (z * z).sum(axis=0)

    def radius_squared(self, level: float) -> float:
        """Return the `distance` within which the vector lies with this probability."""
        size = len(self.centre)
        if self.df is None:
            return float(ChiSquared(df=size).ppf(level))
        return float(size * F(df1=size, df2=self.df).ppf(level))


class _FromRoot(MultivariateStudentT):
    @classmethod
    def of(cls, spread: Spread) -> "_FromRoot":
        law, root = cls.__new__(cls), frozen(spread.cholesky)
        location, matrix = frozen(spread.centre), frozen(root @ root.T)
        law._store({"df": spread.df, "location": location, "scale_matrix": matrix})
        law.__dict__.update(matrix=matrix, cholesky=root)
        return law

    def __repr__(self) -> str:
        return super().__repr__().replace(type(self).__name__, "MultivariateStudentT")


@dataclass(frozen=True, eq=False, repr=False)
class Ellipsoid:
    """A joint region for the coefficients `names`. Ask `point in region`, with a list or a dict."""

    names: tuple[str, ...]
    level: float
    spread: Spread
    radius_squared: float

    @property
    def centre(self) -> Array:
        """The middle of the region."""
        return frozen(self.spread.centre)

    def contains(self, points: Any) -> Real:
        """Say whether each row of `points` is in the region."""
        if isinstance(points, dict) and set(points) == set(self.names):
            points = np.transpose([points[name] for name in self.names])
        points = inputs.numbers(points, "The point")
        if points.ndim > 2 or points.shape[-1:] != (len(self.names),):
            raise InputError(f"A point needs a value for each of {', '.join(self.names)}.")
        return plain(self.spread.distance(points) <= self.radius_squared)

    def shadows(self) -> dict[str, tuple[float, float]]:
        """Return each coefficient's range over the region. These intervals hold all at once."""
        reach = self.radius_squared**0.5 * self.spread.scales
        ends = zip((self.centre - reach).tolist(), (self.centre + reach).tolist(), strict=True)
        return dict(zip(self.names, ends, strict=True))

    def outline(self) -> tuple[Array, Array]:
        """Return x and y around the region of two coefficients."""
        if len(self.names) != 2:
            raise InputError(f"An outline needs 2 coefficients, and this has {len(self.names)}.")
        circle = self.radius_squared**0.5 * np.exp(1j * np.linspace(0, 2 * np.pi, 181))
        x, y = self.centre[:, None] + self.spread.cholesky @ [circle.real, circle.imag]
        return x, y

    def __contains__(self, point: Any) -> bool:
        return bool(self.contains(point))

    def __repr__(self) -> str:
        names = ", ".join(self.names)
        return f"{percent(self.level)} ellipsoid for {names}, centred at {figure(self.centre, 4)}"
