"""What the analyses of a single quantity share."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from bothways import inputs
from bothways.approximation.normal import carried_back
from bothways.arrays import Array, Real
from bothways.distributions import Density, Distribution, Normal
from bothways.errors import InputError
from bothways.lazy import cached_property
from bothways.likelihood.weighting import require_within, weighted
from bothways.numerics.bounds import Bounds
from bothways.results import Analysis, Bayesian, Experiment, Frequentist, Settings
from bothways.results.settings import is_proper, name_of
from bothways.results.sides import centre_of
from bothways.testing.bayes_factors import truncation
from bothways.testing.hypothesis import Hypothesis, Test
from bothways.testing.pivots import Pivot

Named = tuple[Any, str]  # a prior, and what the table calls it


@dataclass
class Scalar(Analysis):
    """Any distribution of the quantity can be its prior. Subclasses add priors of their own.

    Other parameters then keep their reference priors, and are integrated out of `log_likelihood`.
    """

    bounds = (-np.inf, np.inf)
    other_priors = ""  # in words
    counts_events = False  # if so, repeated samples can be listed, and many truths cost little

    @abstractmethod
    def pivot(self) -> Pivot:
        """Return the frequentist p-values of every null value."""

    @abstractmethod
    def default_prior(self) -> Named:
        """Return the reference prior."""

    @abstractmethod
    def default_test_prior(self) -> Named:
        """Return the prior under H1 if none is given."""

    def log_likelihood(self, theta: Real) -> Real:
        """Return the log-likelihood of the quantity, up to a constant."""
        return self.likelihood().logpdf(theta)

    def conjugate(self, prior: Any) -> Any:
        """Return the posterior if it has a closed form, and otherwise None."""
        return None

    def joint(self) -> Any:
        """Return the posterior of all the parameters, if it is known."""
        return None

    def accepts(self, prior: Any, testing: bool) -> bool:
        """Say whether this is one of the analysis's own kinds of prior."""
        return False

    def checked(self) -> Self:
        """Refuse a null value or priors that do not suit this analysis."""
        level, kind, hypothesis, prior, test_prior = self.settings
        if hypothesis.value is not None:
            null = inputs.number(hypothesis.value, "null", inputs.inside(*self.bounds))
            hypothesis = Hypothesis(null, hypothesis.alternative)
            self.settings = Settings(level, kind, hypothesis, prior, test_prior)
        if prior is not None:
            self.settings = self.settings._replace(prior=self._read(prior, "prior"))
        if test_prior is not None:
            self.settings = self.settings._replace(test_prior=self._read(test_prior, "test_prior"))
            if not is_proper(self.settings.test_prior):
                raise InputError(f"test_prior is {test_prior}, but a Bayes factor needs it proper.")
        return self

    @property
    def prior(self) -> Named:
        """The prior behind the posterior."""
        given = self.settings.prior
        return self.default_prior() if given is None else (given, name_of(given))

    @property
    def test_prior(self) -> Named:
        """The prior behind the Bayes factor."""
        given = self.settings.given_test_prior
        return self.default_test_prior() if given is None else (given, name_of(given))

    def test_prior_in_force(self) -> Any:
        """Return the prior behind the Bayes factor."""
        return self.test_prior[0]

    @cached_property
    def posterior(self) -> Any:
        """The posterior of the quantity."""
        prior = self.prior[0]
        return self.conjugate(prior) or self._integrated(prior)[0]

    def bayesian(self) -> Bayesian:
        """Return the Bayesian side."""
        evidence = lambda: self.test_prior[1], lambda: self.log_bf10(self.test_prior[0])
        return Bayesian(self.settings, self.posterior, self.prior, evidence, self.joint)

    def log_bf10(self, prior: Any) -> float:
        """Return the log of the likelihood averaged over `prior`, over its value at the null."""
        hypothesis, (after, total) = self.settings.hypothesis, self._with_evidence(prior)
        ratio = total - self.log_likelihood(hypothesis.null)
        return float(ratio + truncation(prior, after, hypothesis))

    def log_evidence(self, prior: Distribution) -> float:
        """Return the log of the likelihood averaged over a proper prior."""
        return self._with_evidence(prior)[1]

    def landmarks(self) -> Real:
        """Return values around the likelihood's peak."""
        return self.likelihood().ppf(np.array([1e-6, 0.02, 0.2, 0.5, 0.8, 0.98, 1 - 1e-6]))

    def _with_evidence(self, prior: Distribution) -> tuple[Any, float]:
        if (after := self.conjugate(prior)) is not None:
            theta = centre_of(after)[1]  # evidence = likelihood x prior / posterior, anywhere
            total = self.log_likelihood(theta) + prior.logpdf(theta) - after.logpdf(theta)
        else:
            after, total = self._integrated(prior)
            total -= prior.log_normaliser if isinstance(prior, Density) else 0
        return after, total

    def classical(self, estimate: float, method: str, se: Callable[[], float]) -> Frequentist:
        """Return the frequentist side, whose interval and test both come from `pivot`."""
        return Frequentist(self.settings, estimate, method, se, self.pivot, self.test)

    @abstractmethod
    def test(self) -> Test:
        """Return the frequentist test."""

    def pvalue(self) -> float:
        """Return the p-value that matches the interval."""
        hypothesis = self.settings.hypothesis
        return float(hypothesis.pvalue(*self.pivot().pvalues(hypothesis.null)))

    def rival_priors(self) -> dict[str, Any]:
        """Return normal priors, on the scale without bounds, each worth a quarter of the data."""
        box, centre, sd = self._free_summary()
        return {
            f"centred {k:+d} se": carried_back(Normal(mean=centre + k * sd, sd=2 * sd), box)
            for k in (-6, -3, 0, 3, 6)
        }

    def repetition(
        self, sampling: Callable[[float], Any], rerun: Callable[..., Analysis], note: str = ""
    ) -> Experiment:
        """Describe repeated samples, by default at truths around the estimate and the null."""
        box, centre, sd = self._free_summary()
        null = self.settings.hypothesis.value
        middle = centre if null is None else box.to_free(np.array([null]))[0]
        exact = self.counts_events
        steps = np.linspace(-4, 4, 41 if exact else 9)
        reach = min(sd, 1) if exact and np.isfinite(self.bounds).any() else sd
        truths: Array = box.from_free((middle + reach * steps)[:, None])[:, 0]
        if null is not None:
            truths[len(truths) // 2] = null
        return Experiment(f"true {self.quantity}", truths, self.bounds, null, sampling, rerun, note)

    def _free_summary(self) -> tuple[Bounds, float, float]:
        """Return the centre and spread of the reference posterior, on the scale without bounds."""
        box = Bounds(*np.reshape(self.bounds, (2, 1)))
        reference = self.under(prior=None).posterior
        low, centre, high = box.to_free(reference.ppf(np.array([0.16, 0.5, 0.84]))[:, None])[:, 0]
        return box, centre, (high - low) / 2

    def _integrated(self, prior: Distribution) -> tuple[Any, float]:
        near = self.landmarks()
        return weighted(self.log_likelihood, prior, f"the {self.quantity}", self.bounds, near)

    def _read(self, prior: Any, argument: str) -> Any:
        prior = tuple(prior) if isinstance(prior, list) else prior
        if self.accepts(prior, argument == "test_prior"):
            return prior
        if not isinstance(prior, Distribution) or not self.takes_any_distribution:
            kinds = [f"a distribution of the {self.quantity}"] * self.takes_any_distribution
            kinds += [self.other_priors] * bool(self.other_priors)
            raise InputError(f"{argument} is {prior!r}, but it must be {', or '.join(kinds)}.")
        require_within(prior, f"the {self.quantity}", self.bounds)
        return prior

    @property
    def takes_any_distribution(self) -> bool:
        """Whether the quantity has a likelihood of its own, for a prior to multiply."""
        return True


def is_pair(prior: Any, fits: Callable[[Any], bool]) -> bool:
    """Say whether `prior` is two priors that each fit."""
    return isinstance(prior, tuple) and len(prior) == 2 and all(map(fits, prior))


def plural(count: float, one: str, many: str = "") -> str:
    """Write a count with its noun.

    >>> plural(1, "trial"), plural(5, "success", "successes")
    ('1 trial', '5 successes')
    """
    return f"{count:.0f} {one if count == 1 else many or one + 's'}"
