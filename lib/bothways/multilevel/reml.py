"""The frequentist analysis of grouped data: restricted maximum likelihood, and pivots."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import chdtrc, fdtrc, ndtri

from bothways.arrays import Array
from bothways.distributions import (
    ChiSquared,
    Distribution,
    InverseGamma,
    ScaledF,
    StudentT,
    Transformed,
    Uniform,
)
from bothways.errors import NoAnswerError
from bothways.lazy import cached_property
from bothways.multilevel.averaging import Averaged, root_of
from bothways.multilevel.groups import Groups, Pooled
from bothways.numerics.roots import solve
from bothways.testing.hypothesis import Hypothesis, Test
from bothways.testing.pivots import Exact, Signed


@dataclass(frozen=True, eq=False)
class Reml:
    """Estimates at the best ratio, or at the `given` one. Then every interval is exact."""

    data: Groups
    given: float | None

    @cached_property
    def ratio(self) -> float:
        """The ratio tau^2 / sigma^2 at which the restricted likelihood is highest."""
        if self.given is not None:
            return self.given
        grid = self.data.ratios
        best = int(np.argmax(self.data.log_likelihood(grid)))
        low, high = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
        return float(solve(lambda ratio: -self._score(ratio), low, high))

    @cached_property
    def pooled(self) -> Pooled:
        """The groups, pooled at that ratio."""
        return self.data.pooled(self.ratio)

    @cached_property
    def variance(self) -> float:
        """The estimate of sigma^2."""
        return float(self.data.variance(self.pooled))

    def mean(self) -> StudentT:
        """Return the estimate of mu plus its error.

        An estimated ratio leaves K - 1 degrees of freedom, which is exact for groups of one size.
        """
        data = self.data
        centre, variance = data.origin + self.pooled.centre, self.variance / self.pooled.weight
        df = data.count - 1 if self.given is None else data.n - 1
        return StudentT.trusted(df, centre, variance**0.5)

    def pivot_of_mean(self) -> Exact:
        """Return the t pivot for mu where it is exact, and otherwise the generalised one.

        If one group is much the largest and the ratio is estimated as 0, that group alone sets the
        standard error, and a 95% t interval may cover only 70% of the time.
        """
        law = self.mean() if self._t_is_exact else self.averaged.of_mean(None)
        return Exact(law, law)

    def test_of_mean(self, hypothesis: Hypothesis) -> Test:
        """Return the test that goes with that pivot."""
        law = self.mean()
        statistic = float((law.location - hypothesis.null) / law.scale)
        pvalue = hypothesis.pvalue(*self.pivot_of_mean().pvalues(hypothesis.null))
        if self._t_is_exact:
            return Test("t test", "t", statistic, pvalue, float(law.df))
        return Test("generalised pivot", "estimate / se", statistic, pvalue)

    def predictor(self, j: int | None, noise: float = 0) -> tuple[float, float]:
        """Return the best linear unbiased predictor of beta_j, or of a new group's, and its se.

        Prasad and Rao's term adds the error that comes from estimating the ratio.
        """
        data = self.data
        centre, error = self.pooled.centre, 1 / self.pooled.weight + self.ratio
        if j is not None:
            centre, error = data.shrunk(j, self.ratio, self.pooled)
        if j is not None and self.given is None:
            size = data.sizes[j]
            error += 2 * self._covariance[0, 0] * size / (1 + self.ratio * size) ** 3
        return float(data.origin + centre), float(np.sqrt(self.variance * (error + noise)))

    def law_of_group(self, j: int | None, noise: float = 0) -> Any:
        """Return the distribution whose quantiles are limits for beta_j, or for a new group's."""
        averaged = self.averaged if j is None or self.given is not None else self._for_groups
        return averaged.of_mean(j, True, noise)

    @cached_property
    def averaged(self) -> Averaged:
        """The answers at each ratio, weighted by the pivot Q(ratio) / ((K - 1) s^2) ~ F.

        This gives generalised intervals for mu and for a new group. Plugging in the estimate would
        cover far too seldom with few groups, because the estimate is so often 0.
        """
        if self.given is not None:
            return Averaged(self.data, np.array([self.given]), np.ones(1))
        targets, weights = self._law_of_q(self.data.count - 1).quadrature(1)
        return Averaged(
            self.data, self._ratios_at(self.data.pooled(0.0).between / targets), weights
        )

    @cached_property
    def _for_groups(self) -> Averaged:
        """The same for the groups' own means, with two changes that bring coverage up to the level.

        A value of Q that no ratio reaches is left out, and not read as a ratio of 0, at which a
        small group would borrow all of a large one's precision. And Q has K - 3 degrees of freedom,
        as in Stein's estimator. So three groups or fewer borrow nothing, and are covered exactly.
        """
        data, df = self.data, self.data.count - 3
        if df < 1:
            return Averaged(data, 1e20 * data.ratios[-1:], np.ones(1), data.count)
        law, most = self._law_of_q(df), data.pooled(0.0).between
        shares, weights = Uniform().quadrature(1)
        reach = law.cdf(most)  # if it is tiny, the distribution function is a power up to there
        falls = most / law.ppf(shares * reach) if reach > 1e-100 else shares ** (-2 / df)
        return Averaged(data, self._ratios_at(falls), weights, 3)

    def _law_of_q(self, df: int) -> Distribution:
        data = self.data
        if data.known:
            return ChiSquared(df=df)
        return ScaledF(df1=df, df2=data.within_df, scale=df * data.within_square)

    def _ratios_at(self, falls: Array) -> Array:
        """Return the ratios at which Q(0) / Q(ratio) equals `falls`, or 0 where that is below 1."""
        data, most = self.data, self.data.pooled(0.0).between
        # That quotient is 1 + ratio n for groups of one size, and otherwise nearly a straight line.
        low, high = (np.maximum(falls - 1, 0) / n for n in (data.sizes.max(), data.sizes.min()))
        if not most:
            return np.asarray(high)
        return np.asarray(
            solve(
                lambda ratio, fall: most / data.pooled(ratio).between / fall - 1,
                low,
                high,
                falls,
                tolerance=data.ratios[1],
            )
        )

    def within_sd(self) -> Transformed:
        """Return the distribution whose quantiles are exact confidence limits for sigma."""
        df = self.data.within_df if self.given is None else self.data.n - 1
        square = self.data.within_square if self.given is None else self.variance
        return root_of(InverseGamma(shape=df / 2, scale=df * square / 2))

    def se_of_within_sd(self) -> float:
        """Return the large-sample standard error of the estimate of sigma."""
        of_log = self._covariance[1, 1] if self.given is None else 2 / (self.data.n - 1)
        return float(np.sqrt(self.variance * of_log) / 2)

    def se_of_between_sd(self) -> float:
        """Return the large-sample standard error of the estimate of tau."""
        if not self.ratio:
            raise NoAnswerError("The between sd is estimated as 0, and has no standard error.")
        slopes = np.array([1 / self.ratio, 1])  # of log tau^2
        return float(np.sqrt(self.ratio * self.variance * slopes @ self._covariance @ slopes) / 2)

    def between_sd(self) -> Signed:
        """Return the pivot for tau, from Q / sigma^2 ~ chi-squared with K - 1 degrees of freedom.

        That is exact if sigma is known. Otherwise the p-value is averaged over sigma's own pivot
        (Park and Burdick, 2003), and at tau = 0 it is still exactly that of the F test.
        """
        data = self.data
        sd, weights = (np.ones(1),) * 2 if data.known else self.within_sd().quadrature(2)

        def z(tau: float) -> float:
            between = data.pooled((tau / sd) ** 2).between
            return float(-ndtri(min(chdtrc(data.count - 1, between / sd**2) @ weights, 1)))

        centre = float(np.sqrt(self.variance * (self.ratio + 1 / data.sizes.mean())))
        return Signed(z, centre, centre, (0, np.inf))

    def test_of_no_spread(self) -> Test:
        """Return the exact test of tau = 0."""
        data, df = self.data, self.data.count - 1
        between = float(data.pooled(0.0).between)
        if data.known:
            return Test("Cochran's test", "Q", between, float(chdtrc(df, between)), df)
        f, dfs = between / df / data.within_square, (df, data.within_df)
        return Test("F test", "F", f, float(fdtrc(*dfs, f)), dfs)

    @property
    def _t_is_exact(self) -> bool:
        return self.given is not None or bool(np.ptp(self.data.sizes) <= 1e-9 * self.data.sizes[0])

    def _score(self, ratio: float) -> float:
        """Return twice the slope of the restricted log-likelihood in the ratio."""
        (sizes, counts, centres, squares), pooled = self.data.classes, self.data.pooled(ratio)
        u = sizes / (1 + ratio * sizes)
        spread = u**2 @ (squares + counts * (centres - pooled.centre) ** 2)
        return float(spread / self.data.variance(pooled) - (u - u**2 / pooled.weight) @ counts)

    @cached_property
    def _covariance(self) -> Array:
        """The inverse of the expected information about the ratio and log sigma^2."""
        u = self.data.sizes / (1 + self.ratio * self.data.sizes)
        shares = u / u.sum()
        first = u @ (1 - shares)
        second = u**2 @ (1 - 2 * shares) + (u @ shares) ** 2
        if self.data.known:
            return np.diag([2 / second, 0])
        df = self.data.n - 1
        return 2 * np.array([[df, -first], [-first, second]]) / (df * second - first**2)
