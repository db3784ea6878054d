"""The difference, ratio or odds ratio of two proportions."""

from dataclasses import dataclass, replace
from math import copysign, hypot, inf, sqrt
from typing import Any, Literal

from bothways import inputs
from bothways.analyses.proportion import JEFFREYS, UNIFORM, Proportion, totals
from bothways.analyses.scalar import Named
from bothways.analyses.two_counts import TwoCounts
from bothways.distributions import Beta, Distribution
from bothways.distributions.contrast import KINDS
from bothways.numerics.roots import solve
from bothways.results import Comparison, Frequentist, IntervalKind, Settings
from bothways.testing.hypothesis import Alternative, Test
from bothways.testing.pivots import Signed


def two_proportions(
    successes1: Any,
    trials1: Any,
    successes2: Any,
    trials2: Any,
    *,
    contrast: Literal["difference", "ratio", "odds ratio"] = "difference",
    null: float | None = None,
    alternative: Alternative = "two-sided",
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
    prior: Any = None,
    test_prior: Any = None,
    nan_policy: inputs.NanPolicy = "raise",
) -> Comparison:
    """Compare the chance of success in two independent groups: the first against the second.

    Each group is given as `proportion` takes it. The frequentist test is the score test, which
    for equal proportions is Pearson's chi-squared without continuity correction. The interval
    inverts it. Both are approximate: `.behaviour()` gives their exact coverage and size. The
    priors are pairs, one for each group: by default Jeffreys', and uniform under H1. Under H0 the
    second group keeps its test prior.

    The result's `.predict(trials, group=1)` is about further trials in one group.

    >>> result = two_proportions(56, 70, 48, 80, null=0)
    >>> result.frequentist.interval.describe(3), round(result.bayesian.probability_above, 4)
    ('[0.0533, 0.338]', 0.9963)
    """
    inputs.choice(contrast, "contrast", KINDS)
    settings = Settings.read(level, interval, null, alternative, prior, test_prior)
    plain = settings.plain
    first = Proportion(plain, *totals(successes1, trials1, nan_policy, "1"))
    second = Proportion(plain, *totals(successes2, trials2, nan_policy, "2"))
    return Comparison(TwoProportions(settings, first, second, contrast).checked())


@dataclass
class TwoProportions(TwoCounts):
    """Two independent binomial counts."""

    @property
    def title(self) -> str:
        """The table's heading."""
        first, second = (f"{g.x:.0f} in {g.n:.0f}" for g in (self.first, self.second))
        return f"{self.contrast.capitalize()} of proportions: {first} against {second}"

    @property
    def takes_any_distribution(self) -> bool:
        """The contrast has no likelihood of its own, so the priors come in pairs."""
        return False

    def default_prior(self) -> Named:
        """Return Jeffreys' prior for each group."""
        return (JEFFREYS[0], JEFFREYS[0]), f"{JEFFREYS[1]} for each"

    def default_test_prior(self) -> Named:
        """Return a uniform prior for each group."""
        return (UNIFORM[0], UNIFORM[0]), "uniform for each"

    def frequentist(self) -> Frequentist:
        """Return the contrast of the two shares, with the score interval and test."""
        return self.classical(self.estimate(), "maximum likelihood, score interval", self.se)

    def test(self) -> Test:
        """Return the score test."""
        return self.score_test(self.z(self.settings.hypothesis.null))

    def log_evidence_under_null(self, prior: Distribution) -> float:
        """Return that of the pooled counts if H0 says equal proportions and the prior is a beta."""
        if not (self._equal(self.settings.hypothesis.null) and isinstance(prior, Beta)):
            return super().log_evidence_under_null(prior)
        first, second = self.first, self.second
        pooled = replace(second, x=first.x + second.x, n=first.n + second.n)
        p = (pooled.x + 0.5) / (pooled.n + 1)  # the chance of the split is the same at every p
        split = first.log_likelihood(p) + second.log_likelihood(p) - pooled.log_likelihood(p)
        return float(pooled.log_evidence(prior) + split)

    def pivot(self) -> Signed:
        """Return the score statistic as a function of the null value."""
        m, n = self.first.n, self.second.n
        a, b = (self.first.x + 0.5) / (m + 1), (self.second.x + 0.5) / (n + 1)
        centre = float(KINDS[self.contrast].of(a, b))
        step = self.delta_method(centre, (a, sqrt(a * (1 - a) / m)), (b, sqrt(b * (1 - b) / n)))
        return Signed(self.z, centre, step, self.bounds)

    def z(self, null: float) -> float:
        """Return the root of Pearson's statistic against the best proportions under H0."""
        first, second = self.first, self.second
        if self.contrast == "odds ratio":
            return _z_of_odds(first.x, first.n, second.x, second.n, null)
        p, q = self._best_under(null)
        one, other = first.x / first.n - p, second.x / second.n - q
        return copysign(sqrt(_pearson(one, first.n, p) + _pearson(other, second.n, q)), one - other)

    def _equal(self, null: float) -> bool:
        return null == (0 if self.contrast == "difference" else 1)

    def _best_under(self, null: float) -> tuple[float, float]:
        """Maximise the likelihood along the line on which the difference or ratio is `null`."""
        x, m, y, n = self.first.x, self.first.n, self.second.x, self.second.n
        if self._equal(null):
            return (x + y) / (m + n), (x + y) / (m + n)
        if self.contrast == "difference":
            low, high = max(0, -null), min(1, 1 - null)

            def falling(q: float) -> float:
                return -_score(x, m, q + null) - _score(y, n, q)

            q = float(solve(falling, low, high, tolerance=1e-18))
        else:
            b = null * (m + y) + x + n
            root = sqrt(max((null * (m + y) - x - n) ** 2 + 4 * null * (m - x) * (n - y), 0))
            q = 2 * (x + y) / (b + root)
        return min(max(float(KINDS[self.contrast].first(null, q)), 0), 1), min(q, 1)


def _z_of_odds(x: float, m: float, y: float, n: float, null: float) -> float:
    """Return z against the table with the same margins and this odds ratio.

    Every cell is off by the same amount, which the smallest cell gives most accurately.
    """
    won, lost = x + y, m + n - x - y
    cells = [  # each count as fitted, as seen, and the sign of its effect on the odds ratio
        (_fitted_cell(m, n, won, 1 / null), x, 1),
        (_fitted_cell(m, n, lost, null), m - x, -1),
        (_fitted_cell(n, m, won, null), y, -1),
        (_fitted_cell(n, m, lost, 1 / null), n - y, 1),
    ]
    fitted, seen, sign = min(cells)
    if fitted == 0:
        return sign * inf if seen else 0.0
    return sign * (seen - fitted) * sqrt(sum(1 / cell[0] for cell in cells))


def _fitted_cell(row: float, other: float, column: float, odds: float) -> float:
    """Solve odds c (other - column + c) = (row - c) (column - c), with nothing that cancels."""
    mixed = row * other + column * (row + other - column)
    root = hypot(odds * (other - column), row - column, sqrt(2 * odds * mixed))
    b = odds * (other - column) + row + column
    return 2 * row * column / (b + root) if b > 0 else (root - b) / (2 * (odds - 1))


def _pearson(gap: float, n: float, p: float) -> float:
    """Return n gap^2 / (p (1 - p)), where `gap` is the share seen less p."""
    if abs(gap) <= 1e-15:
        return 0
    return n * gap * gap / (p * (1 - p)) if 0 < p < 1 else inf


def _score(x: float, n: float, p: float) -> float:
    """Return x / p - (n - x) / (1 - p), where a count of 0 adds nothing even on a bound."""
    return x / max(p, 1e-200) - (n - x) / max(1 - p, 1e-200)
