"""The normal linear model, y = X beta + errors whose variance is sigma^2 / weight."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import fdtrc

from bothways.analyses.scalar import Named, plural
from bothways.arrays import Array
from bothways.display.formatting import figure
from bothways.distributions import Distribution
from bothways.errors import ImproperError, InputError, NoAnswerError
from bothways.lazy import cached_property
from bothways.linear.belief import Coefficients, conjugate_log_bf10
from bothways.linear.model import Linear, Rows
from bothways.linear.quality import LeastSquares
from bothways.linear.restriction import Restriction
from bothways.linear.spread import Spread
from bothways.linear.squares import Squares
from bothways.priors import normal_update
from bothways.results.settings import is_proper
from bothways.testing import JZS
from bothways.testing.bayes_factors import truncation
from bothways.testing.hypothesis import Hypothesis, Test

# For two equal groups this is the t test's default prior, since their indicator has sd 1/2.
DEFAULT_TEST_PRIOR = JZS(2**0.5 / 4)


@dataclass
class NormalLinear(Linear):
    """`squares` answers everything but questions about single observations.

    For those, `data` gives the response and the weights, and the fit at each row.
    """

    squares: Squares
    data: tuple[Array, Array | None, Callable[[], Rows]] | None

    method = "least squares, t interval"
    frequentist_side = LeastSquares

    @property
    def title(self) -> str:
        """The table's heading."""
        return f"Linear model {self.layout.description}, {plural(self.n, 'observation')}"

    @property
    def n(self) -> int:
        """The number of observations."""
        return self.squares.n

    @property
    def estimate(self) -> Array:
        """The least-squares estimates."""
        self.squares.require_full_rank()
        return self.squares.estimate

    @cached_property
    def dispersion(self) -> float:
        """s^2, the unbiased estimate of the variance."""
        self.squares.require_full_rank()
        squares, df = self.squares.residual_squares, self.df_residual
        if not df or not squares:
            cause = "The model fits the response exactly"
            if not df:
                cause = "There are only as many observations as coefficients"
            raise NoAnswerError(
                f"{cause}, so the variance cannot be estimated and the tests are undefined. A "
                "proper NormalGamma prior gives the Bayesian side an answer."
            )
        return squares / df

    @cached_property
    def sampling(self) -> Spread:
        """The estimates plus their error, which is t with scale matrix s^2 (X'WX)^-1."""
        squares = self.squares
        return Spread(squares.estimate, self.dispersion**0.5 * squares.inverse, self.df_residual)

    @cached_property
    def rows(self) -> Rows:
        """The fit at each observation."""
        self.squares.require_full_rank()
        return self._kept()[2]()

    @property
    def observed(self) -> tuple[Any, ...]:
        """The response and the weights."""
        y, weights, _ = self._kept()
        return y, np.ones(len(y)) if weights is None else weights

    def checked(self) -> Self:
        """Refuse priors that do not suit the model, and collinear columns with no prior to help."""
        prior, test_prior = self.settings[3:]
        if prior is not None:
            prior = Coefficients.read(prior, self.names, "prior")
        if test_prior is not None and not isinstance(test_prior, JZS):
            test_prior = Coefficients.read(
                test_prior, self.names, "test_prior, unless it is a JZS,"
            )
            if not test_prior.proper:
                raise InputError(f"test_prior is {test_prior}, but a Bayes factor needs it proper.")
        if prior is not None or test_prior is not None:
            self.settings = self.settings._replace(prior=prior, test_prior=test_prior)
        if prior is None or not prior.root.any():
            self.squares.require_full_rank()
        return super().checked()

    def gap(self, null: Restriction) -> Spread:
        """Return the estimate of A beta - c, plus its error."""
        return self.sampling.of(null.rows).about(self.squares.gaps(null.rows, null.values))

    def test_of(self, null: Restriction, alternative: str) -> Test:
        """Return the t test of one equation, or the F test of several."""
        if len(null) == 1:
            return self.wald_test(self.gap(null), alternative)
        return self.f_test(self.gap(null).distance(), len(null))

    def f_test(self, squares: float, count: int) -> Test:
        """Return the test of `count` equations that raise the sum of squares by `squares` s^2."""
        statistic, df = max(float(squares), 0) / count, self.df_residual
        return Test("F test", "F", statistic, float(fdtrc(count, df, statistic)), (count, df))

    def holds(self, smaller: Self) -> bool:
        """Say whether another model of the same data is a special case of this one.

        If so, its fit differs from this by a vector orthogonal to these residuals, and no row has
        more leverage there than here. Otherwise both would hold only by a double coincidence.
        """
        ours, theirs = self.rows, smaller.rows
        gap, length = ours.scaled - theirs.scaled, np.linalg.norm(theirs.scaled)
        noise = 1e-6 * length + 1e-14 * np.linalg.norm(ours.fitted * np.sqrt(self.observed[1]))
        orthogonal = abs(ours.scaled @ gap) <= noise * (np.linalg.norm(gap) + noise)
        return bool(orthogonal and (theirs.leverage <= ours.leverage * (1 + 1e-5) + 1e-12).all())

    def test_against(self, smaller: Self) -> Test:
        """Return the F test of a model within this one."""
        rise = smaller.squares.residual_squares - self.squares.residual_squares
        return self.f_test(rise / self.dispersion, len(self.names) - len(smaller.names))

    def log_likelihood(self) -> float:
        """Return the greatest log-likelihood, at the variance RSS / n."""
        variance = self.dispersion * self.df_residual / self.n
        return float(self._log_jacobian - self.n * (np.log(2 * np.pi * variance) + 1) / 2)

    @cached_property
    def prior(self) -> Named:
        """The prior behind the posterior."""
        given, size = self.settings.prior, len(self.names)
        if given is not None:
            return given, repr(given) if size < 3 else _briefly(given)
        flat = Coefficients.from_root(
            self.names, np.zeros(size), np.zeros((size, size)), -size / 2, 0
        )
        return flat, "reference, 1 / variance"

    @cached_property
    def posterior(self) -> Coefficients:
        """The normal-gamma posterior."""
        posterior = self.prior[0].updated(self.squares.summary)
        if not posterior.proper:
            raise ImproperError(
                "The posterior is improper, since the data leave no residual variation. Give a "
                "proper NormalGamma prior."
            )
        return posterior

    def marginal(self, row: Array) -> Distribution:
        """Return the posterior of row @ beta."""
        return self.posterior.spread.of(row[None]).law(0)

    def marginal_prior(self, row: Array) -> Distribution | None:
        """Return the prior of row @ beta, if it is proper."""
        return self.prior[0].spread.of(row[None]).law(0) if self.prior[0].proper else None

    def credible_ellipsoid(self, rows: Array) -> tuple[Spread, float]:
        """Return the highest-density region, whose radius comes from the F distribution."""
        spread = self.posterior.spread.of(rows)
        return spread, spread.radius_squared(self.settings.level)

    def test_prior_in_force(self) -> Any:
        """Return the prior behind the Bayes factors."""
        return self.settings.given_test_prior or DEFAULT_TEST_PRIOR

    def test_prior_name(self) -> str:
        """Write the prior behind the Bayes factors."""
        prior = self.test_prior_in_force()
        if prior is self.settings.prior:
            return "the prior itself"
        return repr(prior) if isinstance(prior, JZS) or len(self.names) < 3 else _briefly(prior)

    def log_bf10(self, null: Restriction, alternative: str) -> float:
        """Return the log Bayes factor against A beta = c."""
        prior = self.test_prior_in_force()
        if isinstance(prior, JZS):
            gap, df = self.gap(null), self.df_residual
            if len(null) == 1:
                return float(prior.log_bf10(gap.centre[0] / gap.scales[0], self.n, df, alternative))
            return float(prior.log_bf10(gap.distance() ** 0.5, self.n, df, count=len(null)))
        after = self.posterior if prior is self.prior[0] else prior.updated(self.squares.summary)
        laws = (belief.spread.of(null.rows).law(0) for belief in (prior, after))
        side = truncation(next(laws), next(laws), Hypothesis(null.values[0], alternative))
        return conjugate_log_bf10(prior, after, null) + side

    def log_evidence(self) -> float:
        """Return log p(y)."""
        if not is_proper(self.settings.prior):
            raise ImproperError("The evidence needs a proper prior. Pass a NormalGamma as prior=.")
        return self._log_evidence(self.settings.prior)

    def standing(self) -> tuple[str, float]:
        """Return log p(y), which under a JZS prior is known only relative to a simpler model's."""
        prior, null = self.test_prior_in_force(), Restriction.no_effect(self.layout)
        if not isinstance(prior, JZS):
            return "absolute", self._log_evidence(prior)
        base = "relative to a constant mean" if self.layout.constant else "relative to a mean of 0"
        return base, 0 if null is None else self.log_bf10(null, "two-sided")

    def rivals_along(self, row: Array) -> dict[str, Any]:
        """Return priors worth a quarter of the data, centred some standard errors from them."""
        law = self.sampling.of(row[None])
        step, root = self.sampling.factor @ law.factor[0] / law.scales[0], self.squares.root / 2
        return {
            f"centred {k:+d} se": Coefficients.from_root(
                self.names, self.estimate + k * step, root, 0, 0
            )
            for k in (-6, -3, 0, 3, 6)
        }

    def simulator(self, truth: Restriction) -> Callable[[np.random.Generator], Array]:
        """Simulate the last column of the triangle: Q'y, and the root of the residual squares."""
        gap, sigma = self.gap(truth), self.dispersion**0.5
        centre = (
            self.squares.triangle[:-1, -1]
            - sigma
            * np.linalg.lstsq(gap.factor / gap.scales[:, None], gap.centre / gap.scales, rcond=0)[0]
        )

        def draw(rng: np.random.Generator) -> Array:
            return np.append(
                rng.normal(centre, sigma), sigma * rng.chisquare(self.df_residual) ** 0.5
            )

        return draw

    def refitted(self, data: Array, rng: np.random.Generator) -> Self:
        """Return this analysis of simulated data."""
        triangle = np.column_stack([self.squares.triangle[:, :-1], data])
        squares = Squares(self.layout, self.n, self.squares.origin, triangle)
        return replace(self, squares=squares, data=None)

    def notes(self) -> list[str]:
        """Give s and R^2."""
        side: Any = self.frequentist()
        return [
            f"Residual sd {figure(side.sigma, 4)} on {self.df_residual} df. "
            f"R² = {side.r_squared:.4g}, adjusted {side.adjusted_r_squared:.4g}."
        ]

    def _log_evidence(self, prior: Coefficients) -> float:
        total = normal_update.log_evidence(prior, prior.updated(self.squares.summary))
        return total + self._log_jacobian

    @property
    def _log_jacobian(self) -> float:
        return (self.squares.log_weights or 0) / 2

    def _kept(self) -> tuple[Array, Array | None, Callable[[], Rows]]:
        if self.data is None:
            raise NoAnswerError("An updated model keeps only summaries. Fit all the rows at once.")
        return self.data


def _briefly(prior: Coefficients) -> str:
    mean, shape, rate = (figure(value, 4) for value in (prior.location, prior.alpha, prior.rate))
    return f"NormalGamma(mean={mean}, weight=..., shape={shape}, rate={rate})"
