"""The ratio or difference of two rates."""

from dataclasses import dataclass
from math import hypot, sqrt
from typing import Any, Literal

from bothways import inputs
from bothways.analyses.counts import RULES, Rule, exact_test
from bothways.analyses.rate import JEFFREYS, Rate, totals
from bothways.analyses.scalar import Named
from bothways.analyses.two_counts import TwoCounts
from bothways.arrays import Real
from bothways.display.formatting import figure
from bothways.distributions import Binomial, Distribution, ScaledF
from bothways.errors import NoAnswerError
from bothways.numerics.special import log_binomial
from bothways.results import Comparison, Frequentist, IntervalKind, Settings
from bothways.testing.bayes_factors import centred_on
from bothways.testing.hypothesis import Alternative, Hypothesis, Test
from bothways.testing.pivots import Exact, Pivot, Signed


def two_rates(
    count1: Any,
    exposure1: Any,
    count2: Any,
    exposure2: Any,
    *,
    contrast: Literal["ratio", "difference"] = "ratio",
    null: float | None = None,
    alternative: Alternative = "two-sided",
    two_sided: Rule = "doubled",
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
    prior: Any = None,
    test_prior: Any = None,
    nan_policy: inputs.NanPolicy = "raise",
) -> Comparison:
    """Compare the rates of events in two independent groups: the first against the second.

    Each group is given as `rate` takes it. Given the total, the first count is binomial, which
    gives the ratio an exact interval and test; the difference has the score interval and test.
    The default prior is Jeffreys' for each rate. Under H1, ratio / (ratio + null) is uniform,
    which also serves for a difference of 0. Either prior can be a pair, one for each rate, or a
    distribution of the ratio.

    The result's `.predict(exposure, group=1)` is about a further exposure in one group.

    >>> result = two_rates(11, 800, 23, 3011, null=1)
    >>> result.frequentist.interval.describe(4), round(result.bayesian.probability_above, 3)
    ('[0.7922, 3.844]', 0.943)
    """
    inputs.choice(contrast, "contrast", ("ratio", "difference"))
    inputs.choice(two_sided, "two_sided", RULES)
    settings = Settings.read(level, interval, null, alternative, prior, test_prior)
    plain = settings.plain
    first = Rate(plain, *totals(count1, exposure1, nan_policy, "1"))
    second = Rate(plain, *totals(count2, exposure2, nan_policy, "2"))
    return Comparison(TwoRates(settings, first, second, contrast, two_sided).checked())


@dataclass
class TwoRates(TwoCounts):
    """Two independent Poisson counts."""

    rule: str = "doubled"

    @property
    def title(self) -> str:
        """The table's heading."""
        first, second = (f"{g.x:.0f} in {figure(g.t)}" for g in (self.first, self.second))
        return f"{self.contrast.capitalize()} of rates: {first} against {second}"

    @property
    def takes_any_distribution(self) -> bool:
        """Only the ratio has a likelihood of its own."""
        return self.contrast == "ratio"

    def default_prior(self) -> Named:
        """Return Jeffreys' prior for each group."""
        return (JEFFREYS[0], JEFFREYS[0]), f"{JEFFREYS[1]} for each"

    def default_test_prior(self) -> Named:
        """Return a prior for the ratio that takes its scale from the null value."""
        null = self.settings.hypothesis.null
        if self.contrast == "ratio":
            return centred_on(null)
        if null != 0:
            raise NoAnswerError("A difference other than 0 needs a pair of priors in test_prior=.")
        return centred_on(1)[0], "ratio ~ F(2, 2)"

    def test_prior_in_force(self) -> Any:
        """Return the test prior, unless it belongs to another contrast."""
        if self.contrast != "ratio" and self.settings.given_test_prior is None:
            raise NoAnswerError('The test prior is one of the ratio: use contrast="ratio".')
        return super().test_prior_in_force()

    def log_bf10(self, prior: Any) -> float:
        """Return the log Bayes factor. A difference of 0 is a ratio of 1."""
        if self.contrast == "ratio" or isinstance(prior, tuple):
            return super().log_bf10(prior)
        equal = Hypothesis(1.0, self.settings.hypothesis.alternative)
        settings = self.settings._replace(hypothesis=equal)
        return TwoRates(settings, self.first, self.second, "ratio").log_bf10(prior)

    def share(self, ratio: Real) -> Real:
        """Return the chance that an event falls in the first group."""
        return ratio / (ratio + self.second.t / self.first.t)

    def log_likelihood(self, theta: Real) -> Real:
        """Return the log-likelihood of the ratio, given the total count."""
        return log_binomial(self.first.x, self.first.x + self.second.x, self.share(theta))

    def landmarks(self) -> Real:
        """Return the reference posterior's quartiles."""
        return self._ratio(self.first.x + 0.5, self.second.x + 0.5).ppf([0.25, 0.5, 0.75])

    def frequentist(self) -> Frequentist:
        """Return the contrast of the two estimates, with its interval and test."""
        kind = "exact conditional" if self.contrast == "ratio" else "score"
        return self.classical(self.estimate(), f"maximum likelihood, {kind} interval", self.se)

    def test(self) -> Test:
        """Return the exact conditional test of the ratio, or the score test of the difference."""
        hypothesis, x = self.settings.hypothesis, self.first.x
        if self.contrast == "difference":
            return self.score_test(self.z(hypothesis.null))

        def law() -> Distribution:
            return Binomial(n=x + self.second.x, p=self.share(hypothesis.null))

        return exact_test("exact conditional", x, law, self.pvalue(), hypothesis, self.rule)

    def pivot(self) -> Pivot:
        """Return Clopper and Pearson's limits for the share, as ratios; or the score statistic."""
        x, y = self.first.x, self.second.x
        if self.contrast == "difference":
            step = sqrt((x + 1) / self.first.t**2 + (y + 1) / self.second.t**2)
            return Signed(self.z, self.estimate(), step)
        lower = self._ratio(x, y + 1) if x else None
        return Exact(lower, self._ratio(x + 1, y) if y else None, self.bounds)

    def z(self, null: float) -> float:
        """Return the score statistic for a difference, from the best rates under H0."""
        (x, s), (y, t) = ((group.x, group.t) for group in (self.first, self.second))
        first, second = _best_rate(x, y, s + t, null), _best_rate(y, x, s + t, -null)
        gap = x / s - y / t - null
        return gap / sqrt(first / s + second / t) if gap else 0.0

    def _ratio(self, a: float, b: float) -> ScaledF:
        """Return the law of G(a, first exposure) over G(b, second exposure)."""
        return ScaledF.trusted(2 * a, 2 * b, a / self.first.t / (b / self.second.t))


def _best_rate(own: float, other: float, exposure: float, lead: float) -> float:
    """Solve own / r + other / (r - lead) = exposure for r, with nothing that cancels."""
    b = own + other + lead * exposure
    root = hypot(own - other - lead * exposure, 2 * sqrt(own * other))
    return (b + root) / (2 * exposure) if b >= 0 else 2 * own * lead / (b - root)
