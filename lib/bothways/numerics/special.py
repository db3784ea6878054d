"""Special functions, in forms that are quick and keep their digits at the extremes."""

from functools import lru_cache

import numpy as np
from scipy.special import gammaln, stdtrit, xlog1py, xlogy

from bothways.arrays import Real, anywhere

_LARGE = 1e4  # from here on, two terms of Stirling's series are exact to rounding


def times_log(k: Real, x: Real) -> Real:
    """Return k log x, with 0 log 0 = 0. On many values NumPy's logarithm is quicker than `xlogy`.

    >>> times_log(np.array([0, 1]), np.array([0, 1]))
    array([0., 0.])
    """
    if getattr(x, "size", 1) < 500 or anywhere(k == 0):
        return xlogy(k, x)
    with np.errstate(all="ignore"):
        return k * np.log(x)


def log_poisson(k: Real, mean: Real) -> Real:
    """Return log(mean^k exp(-mean) / k!) for any real k > -1.

    For large k the three terms nearly cancel. Stirling's series lets them cancel on paper.

    >>> round(float(log_poisson(1e14, 1e14)), 9)
    -17.037034184
    """
    direct = times_log(k, mean) - mean - gammaln(k + 1)
    if not anywhere(k > _LARGE):
        return direct
    with np.errstate(all="ignore"):
        gap = mean - k
        stirling = xlog1py(k, gap / k) - gap - 0.5 * np.log(2 * np.pi * k) - 1 / (12 * k)
    return np.where((k > _LARGE) & (np.abs(gap) < k / 2), stirling, direct)


def log_beta_density(x: Real, a: Real, b: Real) -> Real:
    """Return log(x^(a-1) (1-x)^(b-1) / B(a, b)), written with Poisson terms if a + b is large."""
    total = a + b
    if not anywhere(total > _LARGE):
        constant = gammaln(total) - gammaln(a) - gammaln(b)
        return times_log(a - 1, x) + xlog1py(b - 1, -x) + constant
    return (
        log_poisson(a - 1, total * x)
        + log_poisson(b - 1, total * (1 - x))
        + (np.log(total) - log_poisson(total - 1, total))
    )


def log_binomial(k: Real, n: Real, p: Real) -> Real:
    """Return log(C(n, k) p^k (1-p)^(n-k))."""
    return log_beta_density(p, k + 1, n - k + 1) - np.log1p(n)


def t_quantile(df: Real, q: Real) -> Real:
    """Return a quantile of Student's t. Single ones are kept, since repeated samples share them.

    >>> round(t_quantile(9.0, 0.975), 6)
    2.262157
    """
    if isinstance(df, float) and isinstance(q, float):
        return _single_t_quantile(df, q)
    return np.copysign(stdtrit(df, q), q - 0.5)  # stdtrit overflows to +inf in both tails


@lru_cache(maxsize=64)
def _single_t_quantile(df: float, q: float) -> float:
    return float(t_quantile(np.array(df), q))


def log_sum_exp(terms: Real) -> Real:
    """Return log(sum(exp(terms))) over the last axis, without overflow."""
    if np.size(terms) < 400:  # a few are quickest added in pairs
        return np.logaddexp.reduce(terms, axis=-1)
    with np.errstate(all="ignore"):
        top = np.max(terms, axis=-1)
        top = np.where(np.isfinite(top), top, 0)
        return top + np.log(np.exp(terms - top[..., None]).sum(axis=-1))
