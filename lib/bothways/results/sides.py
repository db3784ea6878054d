"""Each school's answer about one quantity. Numbers are computed when first asked for."""

from collections.abc import Callable
from math import inf
from typing import Any, NoReturn

import numpy as np

from bothways.arrays import Array, Real
from bothways.distributions import Contrast, Distribution, Region
from bothways.errors import NoAnswerError
from bothways.lazy import cached_property
from bothways.results.settings import Settings
from bothways.testing.bayes_factors import sides
from bothways.testing.hypothesis import Test
from bothways.testing.pivots import Pivot

# A function that returns a test prior's name, and one that returns log BF10.
Evidence = tuple[Callable[[], str], Callable[[], float]]


class Fixed:
    """An object that its user cannot change."""

    def _hold(self, **values: Any) -> None:
        self.__dict__.update(values)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"A {type(self).__name__} cannot be changed.")


class Tested(Fixed):
    """The frequentist test of the hypothesis."""

    settings: Settings
    _find_test: Callable[[], Test]

    @cached_property
    def test(self) -> Test:
        """The test: its name, statistic, degrees of freedom and p-value."""
        _ = self.settings.hypothesis.null
        return self._find_test()

    @property
    def statistic(self) -> Any:
        """The test statistic."""
        return self.test.statistic

    @property
    def df(self) -> Any:
        """The test's degrees of freedom, or None."""
        return self.test.df

    @property
    def pvalue(self) -> Any:
        """The probability, if H0 is true, of a result at least as extreme as this one."""
        return self.test.pvalue


class Weighed(Fixed):
    """The Bayes factor for H1 against H0."""

    settings: Settings
    _evidence: Evidence

    @cached_property
    def log_bf10(self) -> float:
        """The natural log of p(x | H1) / p(x | H0)."""
        _ = self.settings.hypothesis.null
        return float(self._evidence[1]())

    @property
    def bf10(self) -> float:
        """The Bayes factor itself. Beyond 1e308 it is infinite, and only `log_bf10` holds it."""
        with np.errstate(over="ignore"):
            return float(np.exp(self.log_bf10))

    @property
    def test_prior_name(self) -> str:
        """The prior under H1."""
        one_sided = self.settings.hypothesis.alternative != "two-sided"
        return self._evidence[0]() + ", cut to one side" * one_sided


class Frequentist(Tested):
    """A point estimate, its standard error, a confidence (or prediction) interval and a test.

    The estimate can exist where the rest do not, as with a single observation.

    `estimate` is the number, and `method` says in words how it and the interval were found.
    """

    estimate: float
    method: str
    _find_se: Callable[[], float]
    _find_pivot: Callable[[], Pivot | Region]

    def __init__(
        self,
        settings: Settings,
        estimate: float,
        method: str,
        se: Callable[[], float],
        pivot: Callable[[], Pivot | Region],
        test: Callable[[], Test] | None = None,
    ) -> None:
        self._hold(settings=settings, estimate=estimate, method=method)
        self._hold(_find_se=se, _find_pivot=pivot, _find_test=test)

    @cached_property
    def se(self) -> float:
        """The estimated standard deviation of the estimate's error in repeated samples."""
        return float(self._find_se())

    @cached_property
    def interval(self) -> Region:
        """The values that the test does not reject. It is one-sided if the alternative is."""
        pivot = self._find_pivot()
        if isinstance(pivot, Region):
            return pivot
        return pivot.interval(self.settings.level, self.settings.hypothesis)

    def covers(self, values: Array) -> Real:
        """Say whether the interval holds each value. For one value, a test is quicker."""
        if isinstance(pivot := self._find_pivot(), Region):
            return pivot.contains(values)
        if len(values) > 1:
            return pivot.covers(values, self.settings.level, self.settings.hypothesis)
        pvalue = self.settings.hypothesis.pvalue(*pivot.pvalues(float(values[0])))
        return np.array([pvalue >= 1 - self.settings.level])

    def __repr__(self) -> str:
        return f"Frequentist(estimate={self.estimate:.6g}, method={self.method!r})"


class Bayesian(Weighed):
    """A posterior (or predictive) distribution, its summaries and the Bayes factor.

    `by_median` is for a posterior whose tails are not known well enough to give a mean.

    `posterior` is a distribution, and `prior` the one behind it, which `prior_name` puts in words.
    """

    posterior: Distribution
    prior: Any
    prior_name: str
    by_median: bool
    _find_joint: Callable[[], Any] | None

    def __init__(
        self,
        settings: Settings,
        posterior: Distribution,
        prior: tuple[Any, str],
        evidence: Evidence | None = None,
        joint: Callable[[], Any] | None = None,
        by_median: bool = False,
    ) -> None:
        self._hold(settings=settings, posterior=posterior, prior=prior[0], prior_name=prior[1])
        self._hold(_evidence=evidence, _find_joint=joint, by_median=by_median)

    @property
    def kind(self) -> str:
        """The kind of interval."""
        one_sided = self.settings.hypothesis.alternative != "two-sided"
        return "one-sided" if one_sided and self.settings.kind != "hpd" else self.settings.kind

    @cached_property
    def joint(self) -> Any:
        """The posterior of all the parameters, or of each group's; None if it is not known."""
        return None if self._find_joint is None else self._find_joint()

    @property
    def estimate(self) -> float:
        """The posterior mean, or the median where no finite mean is known to exist."""
        return self._estimate[1]

    @property
    def estimate_name(self) -> str:
        """Which summary `estimate` is."""
        return self._estimate[0]

    @cached_property
    def sd(self) -> float:
        """The posterior standard deviation."""
        return float(self.posterior.std())

    @cached_property
    def interval(self) -> Region:
        """A region that holds the quantity with probability `level`, given the data."""
        law, level = self.posterior, self.settings.level
        if (kind := self.kind) != "one-sided":
            return law.hpd(level) if kind == "hpd" else law.interval(level)
        below, above = self.settings.hypothesis.tails(level)
        return Region.between(law.ppf(below), law.isf(above), level, law.discrete)

    def covers(self, values: Array) -> Real:
        """Say whether the interval holds each value. For a few, tail areas are quicker."""
        if len(values) > 50 or self.kind == "hpd" or self.posterior.discrete:
            return self.interval.contains(values)
        below, above = self.settings.hypothesis.tails(self.settings.level)
        if isinstance(law := self.posterior, Contrast) and len(values) > 4:
            return law._beyond(below, values) & ~law._beyond(1 - above, values)
        share = law.cdf(values)
        return (share >= below) & (share <= 1 - above)

    @property
    def probability_below(self) -> float:
        """The probability, under `posterior`, that the quantity is below the null value."""
        return sides(self.posterior, self.settings.hypothesis.null)[0]

    @property
    def probability_above(self) -> float:
        """The probability, under `posterior`, that the quantity is above the null value."""
        return sides(self.posterior, self.settings.hypothesis.null)[1]

    def __repr__(self) -> str:
        return f"Bayesian(posterior={self.posterior}, prior={self.prior_name!r})"

    @cached_property
    def _estimate(self) -> tuple[str, float]:
        return ("median", self.posterior.median()) if self.by_median else centre_of(self.posterior)


def centre_of(law: Distribution) -> tuple[str, float]:
    """Return "mean" and the mean if that is finite, and otherwise "median" and the median."""
    try:
        if abs(mean := float(law.mean())) < inf:
            return "mean", mean
    except NoAnswerError:
        pass
    return "median", float(law.median())


class Unanswered(Fixed):
    """A side with no answer. Asking it for any number raises the error that says why."""

    error: NoAnswerError

    def __init__(self, error: NoAnswerError) -> None:
        self._hold(error=error)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_") or name == "error":
            raise AttributeError(name)
        raise type(self.error)(str(self.error))

    def __repr__(self) -> str:
        return f"No answer: {self.error}"


def answer(find: Callable[[], Any]) -> Any:
    """Return what `find` does, or an `Unanswered` that holds the reason why it cannot."""
    try:
        return find()
    except NoAnswerError as reason:
        return Unanswered(reason)


def gather(side: Any, *names: str) -> dict[str, Any]:
    """Read attributes of a side; those with no answer are None, and "note" says why.

    "reasons" holds each distinct reason, and "note" all of them in one text.
    """
    found: dict[str, Any] = {}
    reasons = []
    for name in names:
        try:
            found[name] = getattr(side, name)
        except NoAnswerError as reason:
            found[name] = None
            reasons.append(str(reason))
    return found | noted(*reasons)


def noted(*reasons: str) -> dict[str, Any]:
    """Return the distinct reasons, as a list and as one text."""
    distinct = list(filter(None, dict.fromkeys(reasons)))
    return {"reasons": distinct, "note": " ".join(distinct)}
