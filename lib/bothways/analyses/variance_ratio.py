"""The ratio of the variances of two normal samples."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bothways import inputs
from bothways.analyses.mean import squares_of
from bothways.analyses.scalar import Named, Scalar, is_pair
from bothways.analyses.summaries import summarise
from bothways.analyses.variance import Variance
from bothways.arrays import Real
from bothways.distributions import Contrast, Distribution, InverseGamma, NormalGamma, ScaledF
from bothways.errors import InputError, NoAnswerError
from bothways.lazy import cached_property
from bothways.results import (
    Comparison,
    Experiment,
    Frequentist,
    IntervalKind,
    Prediction,
    Settings,
)
from bothways.testing.bayes_factors import centred_on, savage_dickey
from bothways.testing.hypothesis import Alternative, Test
from bothways.testing.pivots import Exact

_REFERENCE = (None, None), "reference, 1 / variance for each"


def variance_ratio(
    x: Any,
    y: Any,
    *,
    means: tuple[float, float] | None = None,
    null: float | None = None,
    alternative: Alternative = "two-sided",
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
    prior: Any = None,
    test_prior: Any = None,
    nan_policy: inputs.NanPolicy = "raise",
) -> Comparison:
    """Estimate and test var(x) / var(y) both ways, from normal samples or their summaries.

    The ratio of the sample variances, over the true ratio, has an F distribution. The reference
    prior gives the same interval. Both rest heavily on normality. Give `means` if they are known.
    Under H1, ratio / (ratio + null) is uniform by default. Either prior can be a distribution of
    the ratio, or a pair with one prior for each sample, as `variance` takes.

    The result's `.predict(size)` is about the ratio in two further samples of that size.

    >>> result = variance_ratio([20, 23, 21, 25, 18], [15, 19, 11, 17], null=1)
    >>> round(result.frequentist.pvalue, 4), result.bayesian.posterior
    (0.6457, ScaledF(df1=3, df2=4, scale=0.625714))
    """
    known: Any = (None, None) if means is None else inputs.vector(means, "means")
    if len(known) != 2:
        raise InputError(f"means is {means}, but it must be a pair, one for each sample.")
    settings = Settings.read(level, interval, null, alternative, prior, test_prior)
    priors = [p for pair in (prior, test_prior) if isinstance(pair, tuple | list) for p in pair]
    uses_mean = means is not None or any(isinstance(each, NormalGamma) for each in priors)
    needed, plain = ("variance", *["mean"] * uses_mean), settings.plain
    first = Variance(plain, summarise(x, "x", nan_policy, *needed), known[0])
    second = Variance(plain, summarise(y, "y", nan_policy, *needed), known[1])
    return Comparison(VarianceRatio(settings, first, second).checked())


@dataclass
class VarianceRatio(Scalar):
    """Two independent samples."""

    first: Variance
    second: Variance

    quantity = "variance ratio"
    bounds = (0.0, np.inf)
    other_priors = "a pair of priors, one for each sample"

    @property
    def title(self) -> str:
        """The table's heading."""
        return f"Ratio of normal variances, n = {self.first.sample.n} and {self.second.sample.n}"

    def groups(self, priors: Any) -> list[Variance]:
        """Return the analysis of each sample alone."""
        return [self.first.under(prior=priors[0]), self.second.under(prior=priors[1])]

    @cached_property
    def law(self) -> ScaledF:
        """The estimate over an F variable."""
        return ratio(self.first.law, self.second.law)

    def pivot(self) -> Exact:
        """Return the F pivot."""
        return Exact(self.law, self.law, self.bounds)

    def frequentist(self) -> Frequentist:
        """Return the ratio of the sample variances, with the F interval and test."""
        if self.second.estimate == 0:
            raise NoAnswerError("The second sample does not vary, so the ratio has no estimate.")
        estimate = self.first.estimate / self.second.estimate
        se = estimate * (2 / self.first.df + 2 / self.second.df) ** 0.5  # by the delta method
        return self.classical(estimate, "ratio of sample variances, F interval", lambda: se)

    def test(self) -> Test:
        """Return the F test."""
        statistic = float(self.law.scale / self.settings.hypothesis.null)
        return Test("F test", "F", statistic, self.pvalue(), (self.first.df, self.second.df))

    def default_prior(self) -> Named:
        """Return the reference prior of each sample."""
        return _REFERENCE

    def default_test_prior(self) -> Named:
        """Return a prior that takes its scale from the null value."""
        return centred_on(self.settings.hypothesis.null)

    def accepts(self, prior: Any, testing: bool) -> bool:
        """Accept a pair of the priors that one sample takes."""
        return is_pair(prior, lambda each: each is not None) and bool(self.groups(prior))

    def log_likelihood(self, theta: Real) -> Real:
        """Return the log-density of the ratio of the sample variances."""
        return self.law.logpdf(theta) + np.log(theta)

    def landmarks(self) -> Real:
        """Return the reference posterior's quartiles."""
        return self.law.ppf(np.array([0.25, 0.5, 0.75]))

    def conjugate(self, prior: Any) -> Any:
        """Divide the two samples' posteriors."""
        if not isinstance(prior, tuple):
            return None
        if prior is _REFERENCE[0]:
            return self.law
        return ratio(*(group.posterior for group in self.groups(prior)))

    def joint(self) -> Any:
        """Return the two variances' posteriors, if they are independent."""
        prior = self.prior[0]
        return tuple(g.posterior for g in self.groups(prior)) if isinstance(prior, tuple) else None

    def log_bf10(self, prior: Any) -> float:
        """Return the log Bayes factor. Under H0, a pair of priors is conditioned on the ratio."""
        if not isinstance(prior, tuple):
            return super().log_bf10(prior)
        each = [p["variance"] if isinstance(p, NormalGamma) else p for p in prior]
        return savage_dickey(ratio(*each), self.conjugate(prior), self.settings.hypothesis)

    def experiment(self, name: str | None) -> Experiment:
        """Repeat samples of the same sizes, through their sums of squares."""
        first, second, base = self.first, self.second, self.second.estimate

        def rerun(xx: float, yy: float, rng: Any) -> VarianceRatio:
            return replace(self, first=first.with_squares(xx), second=second.with_squares(yy))

        return self.repetition(
            lambda ratio: (squares_of(first.df, ratio * base), squares_of(second.df, base)),
            rerun,
            f"The second variance is {base:.4g} throughout.",
        )

    def predict(self, size: int) -> Prediction:
        """Predict the ratio of the sample variances in two further samples."""
        df = inputs.whole(size, "size", 2, 1e15) - 1

        def future(priors: Any) -> Distribution:
            if not isinstance(priors, tuple):
                raise NoAnswerError("Prediction needs a prior for each sample.")
            return ratio(*(group.future(size, group.posterior) for group in self.groups(priors)))

        def classical(settings: Settings) -> Frequentist:
            estimate = self.frequentist().estimate
            return Frequentist(
                settings,
                estimate,
                "ratio of sample variances, pivotal interval",
                lambda: estimate * (2 / self.first.df + 2 / self.second.df + 4 / df) ** 0.5,
                lambda: future((None, None)).interval(settings.level),
            )

        title = f"The ratio of sample variances in two further samples of {df + 1}"
        return Prediction(
            self.settings, title, "ratio", classical, lambda: future(self.prior[0]), self.prior
        )


def ratio(first: Any, second: Any) -> Any:
    """Return the distribution of the first over the second, in closed form if there is one."""
    if isinstance(first, InverseGamma) and isinstance(second, InverseGamma):
        scale = first.scale / first.alpha / (second.scale / second.alpha)
        return ScaledF(df1=2 * second.alpha, df2=2 * first.alpha, scale=scale)
    return Contrast(first, second, "ratio")
