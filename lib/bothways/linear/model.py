"""What normal and generalised linear models share: named coefficients and linear hypotheses."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from bothways.analyses.scalar import Named
from bothways.arrays import Array
from bothways.distributions import Distribution
from bothways.errors import InputError
from bothways.lazy import cached_property
from bothways.linear.belief import positions
from bothways.linear.design import Layout
from bothways.linear.restriction import Restriction
from bothways.linear.sides import BayesianFit, FrequentistFit, Shortcuts, interval_columns
from bothways.linear.spread import Spread
from bothways.results import Analysis, Bayesian, Frequentist, Settings
from bothways.results.settings import name_of
from bothways.testing.hypothesis import SIGNS, Hypothesis, Test
from bothways.testing.pivots import Exact, Pivot


class Rows(NamedTuple):
    """The fit at each observation. `scaled` residuals have variance dispersion (1 - leverage)."""

    labels: Any
    fitted: Array
    residuals: Array
    scaled: Array
    leverage: Array


@dataclass
class Linear(Analysis):
    """A model whose null hypothesis is a `Restriction`: by default, that no term has an effect."""

    layout: Layout
    # Gives X without its intercept, and the rows' labels. None if X was too large to keep.
    predictors: Callable[[], tuple[Array, Any]] | None = field(default=None, kw_only=True)

    tests_each = True  # whether a coefficient's being 0 is a question worth answering
    quick_evidence = True  # whether a Bayes factor for each coefficient costs little
    by_median = False
    frequentist_side = FrequentistFit

    @property
    @abstractmethod
    def n(self) -> int:
        """The number of observations."""

    @property
    @abstractmethod
    def method(self) -> str:
        """How the frequentist estimates and intervals are found."""

    @property
    @abstractmethod
    def estimate(self) -> Array:
        """The maximum likelihood estimates."""

    @property
    @abstractmethod
    def dispersion(self) -> float:
        """The factor, known or estimated, by which every observation's variance is scaled."""

    @property
    @abstractmethod
    def sampling(self) -> Spread:
        """The estimates, plus their error."""

    @property
    @abstractmethod
    def rows(self) -> Rows:
        """The fit at each observation."""

    @property
    @abstractmethod
    def observed(self) -> tuple[Any, ...]:
        """What two models must have in common for their likelihoods to be compared."""

    @property
    @abstractmethod
    def prior(self) -> Named:
        """The prior behind the posterior."""

    @property
    @abstractmethod
    def posterior(self) -> Any:
        """The joint posterior."""

    @abstractmethod
    def marginal(self, row: Array) -> Distribution:
        """Return the posterior of row @ beta."""

    @abstractmethod
    def marginal_prior(self, row: Array) -> Distribution | None:
        """Return the prior of row @ beta, if it is proper and has a closed form."""

    @abstractmethod
    def credible_ellipsoid(self, rows: Array) -> tuple[Spread, float]:
        """Return the shape and the squared radius of a credible region for rows @ beta."""

    @abstractmethod
    def test_of(self, null: Restriction, alternative: str) -> Test:
        """Return the frequentist test."""

    @abstractmethod
    def log_bf10(self, null: Restriction, alternative: str) -> float:
        """Return the log Bayes factor against the hypothesis."""

    @abstractmethod
    def log_likelihood(self) -> float:
        """Return the greatest log-likelihood."""

    @abstractmethod
    def log_evidence(self) -> float:
        """Return log p(y) under the prior."""

    @abstractmethod
    def standing(self) -> tuple[str, float]:
        """Return log p(y) under the test prior, and the name of what it is measured against."""

    @abstractmethod
    def holds(self, smaller: Self) -> bool:
        """Say whether another model of the same data is a special case of this one."""

    @abstractmethod
    def test_against(self, smaller: Self) -> Test:
        """Return the test of a model that is a special case of this one."""

    @abstractmethod
    def simulator(self, truth: Restriction) -> Callable[[np.random.Generator], Array]:
        """Return a function that makes new data, from the best fit that obeys `truth`."""

    @abstractmethod
    def refitted(self, data: Array, rng: np.random.Generator) -> Self:
        """Return this analysis of data from `simulator`."""

    @abstractmethod
    def rivals_along(self, row: Array) -> dict[str, Any]:
        """Return priors that challenge an improper one's conclusion about row @ beta."""

    @abstractmethod
    def notes(self) -> list[str]:
        """Say how well the model fits."""

    @property
    def names(self) -> tuple[str, ...]:
        """The coefficients."""
        return self.layout.names

    @property
    def df_residual(self) -> int:
        """The number of observations less the number of coefficients."""
        return self.n - len(self.names)

    @property
    def parameter_count(self) -> int:
        """The number of coefficients, and one more if the dispersion is unknown."""
        return len(self.names) + 1

    def checked(self) -> Self:
        """Refuse a one-sided alternative to several equations."""
        hypothesis = self.settings.hypothesis
        if hypothesis.alternative != "two-sided" and len(hypothesis.value or ()) != 1:
            raise InputError('A one-sided alternative needs null= to be one equation, as "x = 0".')
        return self

    def hypotheses(self) -> str:
        """Write H0 and H1."""
        hypothesis = self.settings.hypothesis
        text, sign = repr(hypothesis.null), SIGNS[hypothesis.alternative]
        other = f" {sign} ".join(text.rsplit(" = ", 1)) if len(hypothesis.null) == 1 else "not so"
        return f"H0: {text} against H1: {other}"

    def rows_of(self, names: tuple[str, ...]) -> Array:
        """Return the rows that pick out some coefficients; by default, all."""
        return Restriction.on(self.names, positions(names or self.names, self.names)).rows

    def pivot(self, row: Array) -> Pivot:
        """Return the p-values of every value of row @ beta."""
        law = self.sampling.of(row[None]).law(0)
        return Exact(law, law)

    def wald_test(self, gap: Spread, alternative: str) -> Test:
        """Return the t or z test that one estimate's true value is 0."""
        z, symbol = float(gap.centre[0] / gap.scales[0]), "z" if gap.df is None else "t"
        pvalue = Hypothesis(0, alternative).pvalue(gap.below(z), gap.below(-z))
        return Test(f"{symbol} test", symbol, z, pvalue, gap.df)

    def method_for(self, null: Restriction) -> str:
        """Say how the estimates and intervals of a hypothesis's left-hand sides are found."""
        return self.method

    def estimate_of(self, row: Array, hypothesis: Hypothesis, method: str) -> Frequentist:
        """Return the frequentist answer about row @ beta, tested against a number."""
        return Frequentist(
            self.settings._replace(hypothesis=hypothesis),
            float(row @ self.estimate),
            method,
            lambda: self.sampling.of(row[None]).scales[0],
            lambda: self.pivot(row),
            lambda: self.test_of(self._single(row, hypothesis), hypothesis.alternative),
        )

    def belief_in(self, row: Array, hypothesis: Hypothesis) -> Bayesian:
        """Return the Bayesian answer about row @ beta, tested against a number."""
        return Bayesian(
            self.settings._replace(hypothesis=hypothesis),
            self.marginal(row),
            (self.marginal_prior(row), self.prior[1]),
            (
                self.test_prior_name,
                lambda: self.log_bf10(self._single(row, hypothesis), hypothesis.alternative),
            ),
            lambda: self.posterior,
            self.by_median,
        )

    def test(self) -> Test:
        """Return the frequentist test of the whole hypothesis."""
        return self.test_of(self.settings.hypothesis.null, self.settings.hypothesis.alternative)

    def evidence(self) -> float:
        """Return the log Bayes factor against the whole hypothesis."""
        return self.log_bf10(self.settings.hypothesis.null, self.settings.hypothesis.alternative)

    def test_prior_name(self) -> str:
        """Write the prior behind the Bayes factors."""
        return name_of(self.test_prior_in_force())

    def frequentist(self) -> FrequentistFit:
        """Return the estimates, their intervals and the tests."""
        _, method = self.estimate, self.method  # or say why there is no estimate

        def one(name: str) -> Frequentist:
            return self.estimate_of(self.rows_of((name,))[0], self.hypothesis_about(name), method)

        parts = self.settings, self.names, one, method, self.test
        return self.frequentist_side(*parts, _model=self).using(self.shortcuts())

    def bayesian(self) -> BayesianFit:
        """Return the posterior, its marginals' summaries and the Bayes factors."""

        def one(name: str) -> Bayesian:
            return self.belief_in(self.rows_of((name,))[0], self.hypothesis_about(name))

        evidence = self.test_prior_name, self.evidence
        side = BayesianFit(self.settings, self.names, one, self.posterior, self.prior, evidence)
        side._hold(_model=self)
        return side.using({})

    def shortcuts(self) -> Shortcuts:
        """Return whole columns of the usual table, whose tests are two-sided."""

        def statistic() -> Array:
            return (self.estimate - self._nulls) / self.sampling.scales

        found: Shortcuts = {"estimate": lambda: self.estimate, "se": lambda: self.sampling.scales}
        if self.settings.hypothesis.alternative == "two-sided":
            found["statistic"] = statistic
            found["pvalue"] = lambda: 2 * self.sampling.below(-np.abs(statistic()))
            found |= interval_columns(lambda: self.sampling.limits(self.settings.tail))
        return found

    def hypothesis_about(self, name: str) -> Hypothesis:
        """Return one coefficient's own hypothesis: its part of the whole one, or that it is 0."""
        whole, j = self.settings.hypothesis, self.names.index(name)
        if self._alone[j]:
            return Hypothesis(float(self._nulls[j]), whole.alternative)
        return Hypothesis(0.0 if self.tests_each else None)

    @cached_property
    def _alone(self) -> Array:
        """Whether each coefficient has an equation to itself."""
        null = self.settings.hypothesis.value
        return np.zeros(len(self.names)) if null is None else null.singles.any(axis=0)

    @cached_property
    def _nulls(self) -> Any:
        null = self.settings.hypothesis.value
        if null is None or not np.count_nonzero(null.values):
            return np.zeros(len(self.names))
        return null.values @ null.singles

    def _single(self, row: Array, hypothesis: Hypothesis) -> Restriction:
        return Restriction(self.names, row[None], np.array([hypothesis.null]))


def settings_of(
    layout: Layout, level: Any, interval: Any, null: Any, alternative: Any, *priors: Any
) -> Settings:
    """Check the options that all linear models take."""
    null = Restriction.no_effect(layout) if null is None else Restriction.read(null, layout)
    if null is None:  # the model is a constant, but that can still be tested against 0
        plain = Settings.read(level, interval, None, alternative, priors[0], None)
        return plain._replace(test_prior=priors[1])
    return Settings.read(level, interval, null, alternative, *priors)
