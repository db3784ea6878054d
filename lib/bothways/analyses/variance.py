"""The variance of a normal sample."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bothways import inputs
from bothways.analyses.mean import squares_of
from bothways.analyses.scalar import Named, Scalar, plural
from bothways.analyses.summaries import from_statistics, summarise
from bothways.arrays import Real
from bothways.distributions import (
    Distribution,
    Gamma,
    InverseGamma,
    NormalGamma,
    ScaledF,
    compound,
)
from bothways.errors import NoAnswerError
from bothways.lazy import cached_property
from bothways.priors import conjugate
from bothways.priors.normal_update import Summary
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

REFERENCE = Gamma(shape=0, rate=0), "reference, 1 / variance"


def variance(
    x: Any,
    *,
    mean: float | None = None,
    null: float | None = None,
    alternative: Alternative = "two-sided",
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
    prior: Any = None,
    test_prior: Any = None,
    nan_policy: inputs.NanPolicy = "raise",
) -> Comparison:
    """Estimate and test the variance both ways, from a normal sample or its `SampleSummary`.

    The sum of squares over the variance is chi-squared, on n - 1 degrees of freedom, or on n if
    you give the known `mean`. The reference prior, 1 / variance, gives the same interval. Both
    rest heavily on normality. Under H1, variance / (variance + null) is uniform by default. Either
    prior can be any distribution of the variance (`InverseGamma` is conjugate) or a `NormalGamma`.

    The result's `.predict(size)` is about the sample variance of `size` further observations.

    >>> result = variance([1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4])
    >>> result.frequentist.interval, result.bayesian.posterior
    ([0.715774, 5.04224], InverseGamma(shape=4.5, scale=6.808))
    """
    known = None if mean is None else inputs.number(mean, "mean")
    uses_mean = known is not None or any(isinstance(p, NormalGamma) for p in (prior, test_prior))
    sample = summarise(x, "x", nan_policy, "variance", *["mean"] * uses_mean)
    settings = Settings.read(level, interval, null, alternative, prior, test_prior)
    return Comparison(Variance(settings, sample, known).checked())


@dataclass
class Variance(Scalar):
    """One sample, whose mean may be known."""

    sample: Summary
    mean: float | None

    quantity = "variance"
    bounds = (0.0, np.inf)
    other_priors = "a NormalGamma if the mean is unknown"

    @property
    def title(self) -> str:
        """The table's heading."""
        what = plural(self.sample.n, "normal observation")
        return f"Variance of {what}, mean {'unknown' if self.mean is None else 'known'}"

    @property
    def df(self) -> int:
        """The degrees of freedom."""
        return self.sample.n - (self.mean is None)

    @property
    def squares(self) -> float:
        """The sum of squares about the known mean, or else the sample's own."""
        sample = self.sample
        return sample.residual_squares if self.mean is None else sample.squares_about(self.mean)

    @property
    def estimate(self) -> float:
        """The unbiased estimate."""
        if self.df == 0:
            raise NoAnswerError("One observation says nothing of the variance, without its mean=.")
        return self.squares / self.df

    @cached_property
    def law(self) -> InverseGamma:
        """The sum of squares over a chi-squared variable."""
        if self.estimate == 0:
            raise NoAnswerError(
                "The observations do not vary, so there is no interval or test. A proper prior "
                "still gives a posterior."
            )
        return InverseGamma.trusted(self.df / 2, self.squares / 2)

    def pivot(self) -> Exact:
        """Return the chi-squared pivot."""
        return Exact(self.law, self.law, self.bounds)

    def frequentist(self) -> Frequentist:
        """Return the unbiased estimate, with the chi-squared interval and test."""
        estimate, method = self.estimate, "unbiased, chi-squared interval"
        return self.classical(estimate, method, lambda: estimate * (2 / self.df) ** 0.5)

    def test(self) -> Test:
        """Return the chi-squared test."""
        statistic = self.squares / self.settings.hypothesis.null
        return Test("variance test", "χ²", statistic, self.pvalue(), self.df)

    def default_prior(self) -> Named:
        """Return the reference prior."""
        return REFERENCE

    def default_test_prior(self) -> Named:
        """Return a prior that takes its scale from the null value."""
        return centred_on(self.settings.hypothesis.null)

    def accepts(self, prior: Any, testing: bool) -> bool:
        """Accept a joint prior for an unknown mean and the precision."""
        return self.mean is None and isinstance(prior, NormalGamma) and prior.dimension == 2

    def likelihood(self) -> Distribution:
        """Return the likelihood, scaled to be a density where that can be done."""
        if self.df <= 2:
            raise NoAnswerError("The likelihood of the variance has infinite area.")
        return InverseGamma(shape=self.df / 2 - 1, scale=self.law.scale)

    def landmarks(self) -> Real:
        """Return values around the estimate."""
        return super().landmarks() if self.df > 2 and self.squares else [self.squares]

    def log_likelihood(self, theta: Real) -> Real:
        """Return the log-likelihood, with an unknown mean integrated out."""
        if self.squares > 0:
            return self.law.logpdf(theta) + np.log(theta)
        return -self.df / 2 * np.log(theta)

    def conjugate(self, prior: Any) -> Any:
        """Update a conjugate prior. The reference posterior is the pivot's own distribution."""
        if prior is REFERENCE[0]:
            return self.law
        if isinstance(prior, NormalGamma):
            return conjugate.Normal(prior).update_summary(self.sample).posterior["variance"]
        if not isinstance(prior, InverseGamma):
            return None
        return InverseGamma(shape=prior.alpha + self.df / 2, scale=prior.scale + self.squares / 2)

    def joint(self) -> Any:
        """Return the normal-gamma posterior, if the prior is of that kind."""
        prior = NormalGamma.reference() if self.settings.prior is None else self.settings.prior
        if not self.accepts(prior, False):
            return None
        return conjugate.Normal(prior).update_summary(self.sample).posterior

    def log_bf10(self, prior: Any) -> float:
        """Return the log Bayes factor."""
        if isinstance(prior, NormalGamma):
            return savage_dickey(prior["variance"], self.conjugate(prior), self.settings.hypothesis)
        return super().log_bf10(prior)

    def with_squares(self, squares: float) -> "Variance":
        """Return the analysis of a sample like this one, with another sum of squares."""
        centre = self.sample.estimate[0] if self.mean is None else self.mean
        return replace(self, sample=from_statistics(self.sample.n, centre, squares))

    def experiment(self, name: str | None) -> Experiment:
        """Repeat a sample of the same size, through its sum of squares."""
        return self.repetition(
            lambda variance: squares_of(self.df, variance),
            lambda squares, rng: self.with_squares(squares),
        )

    def future(self, size: int, belief: Any) -> Any:
        """Return the law of the sample variance of `size` further observations."""
        df = inputs.whole(size, "size", 2, 1e15) - 1
        if isinstance(belief, InverseGamma):
            return ScaledF(df1=df, df2=2 * belief.alpha, scale=belief.scale / belief.alpha)
        return compound(lambda variance: Gamma(shape=df / 2, rate=df / 2 / variance), belief)

    def predict(self, size: int) -> Prediction:
        """Predict the sample variance of further observations, from the F pivot."""
        df = inputs.whole(size, "size", 2, 1e15) - 1

        def classical(settings: Settings) -> Frequentist:
            return Frequentist(
                settings,
                self.estimate,
                "unbiased, F interval",
                lambda: self.estimate * (2 / self.df + 2 / df) ** 0.5,
                lambda: self.future(size, self.law).interval(settings.level),
            )

        return Prediction(
            self.settings,
            f"The sample variance of {df + 1} further observations",
            "sample variance",
            classical,
            lambda: self.future(size, self.posterior),
            self.prior,
        )
