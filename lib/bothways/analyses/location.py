"""What the analyses of a normal mean, and of a difference of two, share."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

from bothways.analyses.scalar import Named, Scalar
from bothways.arrays import Array
from bothways.distributions import Cauchy, Distribution, Normal, StudentT, compound
from bothways.errors import NoAnswerError
from bothways.lazy import cached_property
from bothways.results import Frequentist, Settings
from bothways.testing import JZS
from bothways.testing.hypothesis import Test
from bothways.testing.pivots import Exact

_JZS = JZS(), repr(JZS())


class Error(NamedTuple):
    """An estimate's error has variance `variance / size`. `df` is None if `variance` is known."""

    variance: float
    size: float
    df: float | None


@dataclass
class Location(Scalar):
    """An estimate with a normal error, whose variance is known or has a chi-squared estimate."""

    estimate_name = "sample mean"

    @property
    @abstractmethod
    def centre(self) -> float:
        """The estimate."""

    @abstractmethod
    def error(self, future: float = 0) -> Error:
        """Describe the estimate's error, plus that of `future` times one further observation."""

    @abstractmethod
    def family(self) -> str:
        """Return the name of the pivot: "z", "t" and so on."""

    @cached_property
    def law(self) -> Normal | StudentT:
        """The estimate plus its error."""
        return self.law_with(0)

    def law_with(self, future: float) -> Normal | StudentT:
        """Return the estimate plus its error, and `future` times that of a further observation."""
        variance, size, df = self.error(future)
        if df is None:
            return Normal(mean=self.centre, variance=variance / size)
        return StudentT.trusted(df, self.centre, (variance / size) ** 0.5)

    def pivot(self) -> Exact:
        """Return the z or t pivot."""
        return Exact(self.law, self.law)

    def frequentist(self) -> Frequentist:
        """Return the estimate, with its z or t interval and test."""
        method = f"{self.estimate_name}, {self.family()} interval"
        return self.classical(self.centre, method, lambda: self.law.scale)

    def test(self) -> Test:
        """Return the z or t test."""
        variance, size, df = self.error()
        statistic = (self.centre - self.settings.hypothesis.null) / (variance / size) ** 0.5
        return Test(f"{self.family()} test", "t" if df else "z", statistic, self.pvalue(), df)

    def likelihood(self) -> Distribution:
        """Return the likelihood with any variance integrated out. It has the pivot's shape."""
        return self.law

    def accepts(self, prior: Any, testing: bool) -> bool:
        """Accept a JZS prior for the test."""
        return testing and isinstance(prior, JZS)

    def default_test_prior(self) -> Named:
        """Return the JZS prior."""
        return _JZS

    def log_bf10(self, prior: Any) -> float:
        """Return the log Bayes factor."""
        if not isinstance(prior, JZS):
            return super().log_bf10(prior)
        (variance, size, df), hypothesis = self.error(), self.settings.hypothesis
        if df is None:
            effects = Cauchy(location=hypothesis.null, scale=prior.scale * variance**0.5)
            return super().log_bf10(effects)
        t = (self.centre - hypothesis.null) / (variance / size) ** 0.5
        return float(prior.log_bf10(t, size, df, hypothesis.alternative))

    def predicted(self, settings: Settings, future: float) -> Frequentist:
        """Return the pivotal prediction."""
        return Frequentist(
            settings,
            self.centre,
            f"{self.estimate_name}, {self.family()} interval",
            lambda: self.law_with(future).scale,
            lambda: self.law_with(future).interval(settings.level),
        )

    def averaged_predictive(self, future: float) -> Any:
        """Return the predictive when the prior is a distribution of the quantity alone."""
        variance, size, df = self.error()
        noise = 1 / self.error(future).size - 1 / size

        def given(theta: Array) -> Distribution:
            if df is None:
                return Normal(mean=theta, variance=variance * noise)
            squares = df * variance + size * (theta - self.centre) ** 2
            return StudentT(df=df + 1, location=theta, scale_squared=squares / (df + 1) * noise)

        return compound(given, self.posterior)


def no_variance(cause: str) -> NoAnswerError:
    """Return the error for data that say nothing about their variance."""
    return NoAnswerError(
        f"{cause}, so the variance cannot be estimated. Give a known variance= or sd=, or a proper "
        "NormalGamma prior for the Bayesian side."
    )
