"""The normal-gamma update, shared by every normal model.

The model is y = X theta + noise of precision phi. One sample is the case where X is a column of
ones. The data enter only through a least-squares `Summary`, and the arithmetic uses differences
from its estimate, so nothing depends on the origin of y.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from bothways.arrays import Array, Real, sum_of_squares
from bothways.distributions import MultivariateStudentT, NormalGamma, StudentT
from bothways.errors import InputError


class Summary(NamedTuple):
    """All that n observations say: a least-squares estimate, R with R'R = X'X, and the RSS."""

    n: int
    estimate: Array
    root: Array
    residual_squares: float

    @classmethod
    @np.errstate(all="ignore")
    def of_sample(cls, x: Array, name: str = "x") -> "Summary":
        """Summarise one sample by its mean and its sum of squared deviations.

        >>> Summary.of_sample(np.array([1.0, 2, 6]) + 1e9).residual_squares
        14.0
        """
        # Measuring from the first value keeps the digits, and gives constant data exactly 0.
        n, first = len(x), x[0]
        gaps = x - first
        shift = np.add.reduce(gaps) / n
        gaps -= shift
        squares = sum_of_squares(gaps)
        if not squares < np.inf or (squares < 1e-290 and (x != first).any()):
            raise InputError(
                f"{name} varies by {np.abs(x - first - shift).max():.3g}, whose square is beyond "
                "the range of floating point. Change its units."
            )
        return cls(n, np.array([first + shift]), np.array(n**0.5, ndmin=2), squares)

    def squares_about(self, theta: Real) -> float:
        """Return the sum of squared errors if the parameter is `theta`."""
        gap = self.root @ (self.estimate - theta)
        return self.residual_squares + float(gap @ gap)


def combine(
    prior_mean: Array, prior_root: Array, estimate: Array, root: Array
) -> tuple[Array, Array, float]:
    """Pool two sources about theta, each a centre and the root R of a precision R'R.

    Returns the pooled centre, the root of the summed precision, and the conflict: the weighted
    squared distances from the pooled centre to the two sources.
    """
    size = len(estimate)
    # Treat the prior as extra rows of data. One QR factorisation then gives all three.
    stacked = np.zeros((len(root) + len(prior_root), size + 1))
    stacked[: len(root), :size] = root
    stacked[len(root) :, :size] = prior_root
    stacked[len(root) :, size] = prior_root @ (prior_mean - estimate)
    triangle: Real = np.linalg.qr(stacked, mode="r")
    shift = np.linalg.solve(triangle[:size, :size], triangle[:size, size])
    return estimate + shift, triangle[:size, :size], float(triangle[size, size] ** 2)


def update(prior: NormalGamma, data: Summary) -> NormalGamma:
    """Return the posterior: weights add, the shape gains n / 2, the rate (RSS + conflict) / 2.

    >>> prior = NormalGamma(mean=3.5, weight=1, shape=1, rate=1)
    >>> update(prior, Summary.of_sample(np.array([1.0, 3, 2, 5, 4, 6])))
    NormalGamma(mean=3.5, weight=7, shape=4, rate=9.75)
    """
    mean, root, conflict = data.estimate, data.root, 0.0
    if prior.root.any():
        mean, root, conflict = combine(np.atleast_1d(prior.location), prior.root, mean, root)
    shape, rate = prior.alpha + data.n / 2, prior.rate + (data.residual_squares + conflict) / 2
    return NormalGamma.of_root(mean if np.ndim(prior.location) else mean[0], root, shape, rate)


def log_constant(belief: NormalGamma) -> float:
    """Return the log of the density's normalising constant, less its power of 2 pi."""
    belief.require_proper()
    log_root = np.log(np.abs(np.diag(belief.root))).sum()
    return float(log_root + belief.alpha * np.log(belief.rate) - gammaln(belief.alpha))


def log_evidence(prior: NormalGamma, posterior: NormalGamma) -> float:
    """Return log p(y), from the ratio of the two normalising constants."""
    half_n = posterior.alpha - prior.alpha
    return log_constant(prior) - log_constant(posterior) - half_n * float(np.log(2 * np.pi))


def predictive(
    belief: NormalGamma, rows: Array, noise: Real = 1
) -> StudentT | MultivariateStudentT:
    """Return the law of rows @ theta + errors whose variance is noise / phi.

    One row gives Student's t, and a matrix of rows their joint distribution.
    """
    belief.require_proper()
    spread = np.linalg.solve(belief.root.T, rows.T)
    location, df = rows @ np.atleast_1d(belief.location), 2 * belief.alpha
    variance = belief.rate / belief.alpha
    if rows.ndim == 1:
        return StudentT(
            df=df, location=location, scale_squared=variance * (noise + spread @ spread)
        )
    matrix = variance * (noise * np.eye(len(rows)) + spread.T @ spread)
    return MultivariateStudentT(df=df, location=location, scale_matrix=matrix)
