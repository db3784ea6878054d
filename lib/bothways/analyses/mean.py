"""The mean of a normal sample."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import gammaln

from bothways import inputs
from bothways.analyses.location import Error, Location, no_variance
from bothways.analyses.scalar import Named, plural
from bothways.analyses.summaries import from_statistics, known_variance, summarise
from bothways.distributions import Finite, Flat, Gamma, Mixture, Normal, NormalGamma
from bothways.numerics.special import log_sum_exp
from bothways.priors import conjugate
from bothways.priors.normal_update import Summary
from bothways.results import Comparison, Experiment, IntervalKind, Prediction, Settings
from bothways.testing.bayes_factors import truncation
from bothways.testing.hypothesis import Alternative

REFERENCE = NormalGamma.reference(), "reference, 1 / variance"
FLAT = Flat(), "reference, flat"


def mean(
    x: Any,
    *,
    variance: float | None = None,
    sd: float | None = None,
    null: float | None = None,
    alternative: Alternative = "two-sided",
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
    prior: Any = None,
    test_prior: Any = None,
    nan_policy: inputs.NanPolicy = "raise",
) -> Comparison:
    """Estimate and test the mean both ways, from a normal sample or its `SampleSummary`.

    The frequentist interval is the sample mean ± t s / sqrt(n); with z for t if you give the
    known `variance` or `sd` of one observation. The default prior is the reference one, flat in
    the mean and in log variance, whose interval is the same. The default test prior is `JZS()`.
    Either can be a `NormalGamma`, whose precision then has the same law under H0; or any
    distribution of the mean alone, with an unknown variance keeping its reference prior.

    The result's `.predict(size=1)` is about a further observation, or the mean of `size` of them.

    >>> result = mean([1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4], null=0)
    >>> result.frequentist.interval, result.bayesian.posterior
    ([0.700114, 2.45989], StudentT(df=9, location=1.58, scale=0.388959))
    >>> round(result.frequentist.pvalue, 5), round(result.bayesian.bf10, 2)
    (0.00283, 17.26)
    """
    known = known_variance(variance, sd)
    sample = summarise(x, "x", nan_policy, "mean", *["variance"] * (known is None))
    settings = Settings.read(level, interval, null, alternative, prior, test_prior)
    return Comparison(Mean(settings, sample, known).checked())


@dataclass
class Mean(Location):
    """One sample, of observations or of the differences within pairs."""

    sample: Summary
    variance: float | None
    paired: bool = False

    other_priors = "a NormalGamma if the variance is unknown"

    def __post_init__(self) -> None:
        self.quantity = "mean difference" if self.paired else "mean"

    @property
    def title(self) -> str:
        """The table's heading."""
        what = plural(self.sample.n, "paired difference" if self.paired else "normal observation")
        return f"Mean of {what}, variance {'unknown' if self.variance is None else 'known'}"

    @property
    def centre(self) -> float:
        """The sample mean."""
        return self.sample.estimate.item()

    def family(self) -> str:
        """Return the name of the pivot."""
        return "t" if self.variance is None else "z"

    def error(self, future: float = 0) -> Error:
        """Describe the sample mean's error."""
        n, squares = self.sample.n, self.sample.residual_squares
        if self.variance is not None:
            return Error(self.variance, n / (1 + n * future), None)
        if squares == 0:
            one = "There is only one observation"
            raise no_variance(one if n == 1 else f"All {n} observations are equal")
        return Error(squares / (n - 1), n / (1 + n * future), n - 1)

    def default_prior(self) -> Named:
        """Return the reference prior."""
        return REFERENCE if self.variance is None else FLAT

    def accepts(self, prior: Any, testing: bool) -> bool:
        """Accept a joint prior for the mean and an unknown precision."""
        return super().accepts(prior, testing) or self._is_joint(prior)

    def conjugate(self, prior: Any) -> Any:
        """Update a conjugate prior. The reference posterior is the pivot's own distribution."""
        if prior is REFERENCE[0] or prior is FLAT[0]:
            return self.law
        if (update := self._update(prior)) is None:
            return None
        return update.posterior["mean"] if self.variance is None else update.posterior

    def joint(self) -> Any:
        """Return the normal-gamma posterior, if the prior is of that kind."""
        return self._update(self.prior[0]).posterior if self._is_joint(self.prior[0]) else None

    def log_bf10(self, prior: Any) -> float:
        """Return the log Bayes factor."""
        if not self._is_joint(prior):
            return super().log_bf10(prior)
        hypothesis, n, update = self.settings.hypothesis, self.sample.n, self._update(prior)
        mixed = isinstance(prior, Mixture)
        a, b = np.transpose([(p.alpha, p.rate) for p in (prior.components if mixed else [prior])])
        rate = b + self.sample.squares_about(hypothesis.null) / 2
        logs = a * np.log(b / rate) - n / 2 * np.log(2 * np.pi * rate)
        logs += gammaln(a + n / 2) - gammaln(a) + (np.log(prior.weights) if mixed else 0)
        shift = truncation(prior["mean"], update.posterior["mean"], hypothesis)
        return float(update.log_evidence - log_sum_exp(logs) + shift)

    def experiment(self, name: str | None) -> Experiment:
        """Repeat a sample of the same size, through its mean and its sum of squares."""
        n, variance = self.sample.n, self.error().variance

        def rerun(centre: float, squares: float, rng: Any) -> Mean:
            return replace(self, sample=from_statistics(n, centre, squares))

        return self.repetition(
            lambda mean: (Normal(mean=mean, variance=variance / n), squares_of(n - 1, variance)),
            rerun,
            f"The variance is {variance:.4g} throughout.",
        )

    def predict(self, size: int = 1) -> Prediction:
        """Predict a further observation, or the mean of several."""
        m = inputs.number(size, "size", inputs.SIZE)

        def predictive() -> Any:
            _ = self.posterior  # or say why there is none
            update = self._update(self.prior[0])
            return self.averaged_predictive(1 / m) if update is None else update.predictive(m)

        noun = "difference" if self.paired else "observation"
        title = f"A further {noun}" if m == 1 else f"The mean of {m:.0f} further {noun}s"
        return Prediction(
            self.settings,
            title,
            noun if m == 1 else "mean",
            lambda settings: self.predicted(settings, 1 / m),
            predictive,
            self.prior,
        )

    def _is_joint(self, prior: Any) -> bool:
        return self.variance is None and conjugate.Normal.accepts(prior)

    def _update(self, prior: Any) -> Any:
        if self._is_joint(prior):
            return conjugate.Normal(prior).update_summary(self.sample)
        if self.variance is not None and conjugate.NormalMean.accepts(prior):
            return conjugate.NormalMean(prior, variance=self.variance).update_summary(self.sample)
        return None


def squares_of(df: float, variance: float) -> Any:
    """Return the sampling distribution of a sum of squares: `variance` times chi-squared."""
    return Gamma(shape=df / 2, rate=0.5 / variance) if df else Finite(values=[0])
