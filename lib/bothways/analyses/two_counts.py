"""What the comparisons of two proportions and of two rates share."""

from dataclasses import dataclass, replace
from math import hypot, isnan
from typing import Any

import numpy as np

from bothways import inputs
from bothways.analyses.scalar import Scalar, is_pair
from bothways.arrays import Real
from bothways.distributions import Contrast, Density, Distribution, Gamma, ScaledF
from bothways.distributions.contrast import KINDS
from bothways.errors import InputError, NoAnswerError, NoMassError
from bothways.results import Analysis, Experiment
from bothways.testing.bayes_factors import truncation
from bothways.testing.hypothesis import Test
from bothways.testing.pivots import normal_pvalues


@dataclass
class TwoCounts(Scalar):
    """A contrast between two independent groups, each a `Proportion` or a `Rate`."""

    first: Any
    second: Any
    contrast: str

    other_priors = "a pair of distributions, one for each group"
    counts_events = True

    def __post_init__(self) -> None:
        self.quantity, limit = self.contrast, self.first.bounds[1]
        self.bounds = (-limit, limit) if self.contrast == "difference" else (0.0, np.inf)

    def groups(self, priors: Any) -> list[Any]:
        """Return the analysis of each group alone."""
        return [self.first.under(prior=priors[0]), self.second.under(prior=priors[1])]

    def estimate(self) -> float:
        """Return the contrast of the two estimates, which can be infinite."""
        each = np.float64(self.first.estimate), np.float64(self.second.estimate)
        with np.errstate(all="ignore"):
            value = float(KINDS[self.contrast].of(*each))
        if isnan(value):
            raise NoAnswerError(
                f"Both groups' estimates are {each[0]:g}, so their {self.contrast} is undefined. "
                'contrast="difference" has an answer.'
            )
        return value

    def se(self) -> float:
        """Return the standard error."""
        each = [(group.estimate, group.se()) for group in (self.first, self.second)]
        if self.contrast != "difference" and not 0 < self.estimate() < np.inf:
            raise NoAnswerError(f"The {self.contrast} is on a bound, so it has no standard error.")
        return self.delta_method(self.estimate(), *each)

    def delta_method(self, contrast: float, *groups: tuple[float, float]) -> float:
        """Return the standard error of a contrast, from each group's value and standard error."""
        (a, one), (b, other) = groups
        if self.contrast == "difference":
            return hypot(one, other)
        if self.contrast == "odds ratio":
            a, b = a * (1 - a), b * (1 - b)
        return contrast * hypot(one / a, other / b)

    def score_test(self, z: float) -> Test:
        """Return the test whose standard normal statistic is z."""
        return Test("score test", "z", z, self.settings.hypothesis.pvalue(*normal_pvalues(z)))

    def accepts(self, prior: Any, testing: bool) -> bool:
        """Accept a continuous prior for each group."""
        fits = is_pair(prior, lambda each: isinstance(each, Distribution) and not each.discrete)
        return fits and bool(self.groups(prior))

    def conjugate(self, prior: Any) -> Any:
        """Contrast the two groups' posteriors."""
        if not isinstance(prior, tuple):
            return None
        return self._contrast(*(group.posterior for group in self.groups(prior)))

    def joint(self) -> Any:
        """Return the two groups' posteriors, if they are independent."""
        prior = self.prior[0]
        return tuple(g.posterior for g in self.groups(prior)) if isinstance(prior, tuple) else None

    def log_bf10(self, prior: Any) -> float:
        """Return the log Bayes factor.

        With a pair of priors, under H0 the second group keeps its own, as far as the null value
        allows, and the first group's parameter follows from it.
        """
        if not isinstance(prior, tuple):
            return super().log_bf10(prior)
        hypothesis, groups = self.settings.hypothesis, self.groups(prior)
        evidence = sum(group.log_evidence(each) for group, each in zip(groups, prior, strict=True))

        try:
            under_null = self.log_evidence_under_null(prior[1])
        except NoMassError:
            return np.inf
        if hypothesis.alternative == "two-sided":
            return float(evidence - under_null)
        shift = truncation(self._contrast(*prior), self.conjugate(prior), hypothesis)
        return float(evidence - under_null + shift)

    def log_evidence_under_null(self, prior: Distribution) -> float:
        """Return the log-likelihood on the line of H0, averaged over the second group's prior."""
        null, kind = self.settings.hypothesis.null, KINDS[self.contrast]

        def kernel(b: Real) -> Real:
            a = np.clip(kind.first(null, b), *self.first.bounds)
            return self.first.log_likelihood(a) + self.second.log_likelihood(b) + prior.logpdf(b)

        ends = kind.second(null, np.array(self.first.bounds))
        low, high = np.clip(ends, *prior.support())
        if low >= high:
            raise NoAnswerError("The second group's prior rules the null hypothesis out.")
        near = kind.second(null, self.first.landmarks()), self.second.landmarks()
        total = Density(kernel, (low, high), near=np.append(*near)).log_normaliser
        return float(total - np.log(prior.probability(low, high)))

    def rival_priors(self) -> dict[str, Any]:
        """Pull the two groups' priors in opposite directions."""
        if self.takes_any_distribution:
            return super().rival_priors()
        first, second = self.first.rival_priors(), self.second.rival_priors()
        pairs = zip(first.values(), reversed(second.values()), strict=True)
        return dict(zip(first, pairs, strict=True))

    def experiment(self, name: str | None) -> Experiment:
        """Repeat both groups, with the second at its reference posterior mean."""
        kind, base = KINDS[self.contrast], self.second.posterior.mean()
        laws = [group.experiment(None).sampling for group in (self.first, self.second)]
        with np.errstate(divide="ignore"):
            low, high = kind.of(np.array(self.first.bounds), base)

        def rerun(x: float, y: float, rng: Any) -> TwoCounts:
            first, second = replace(self.first, x=float(x)), replace(self.second, x=float(y))
            return replace(self, first=first, second=second)

        def sampling(truth: float) -> tuple[Any, Any]:
            return laws[0](np.clip(kind.first(truth, base), *self.first.bounds)), laws[1](base)

        whole = self.repetition(sampling, rerun, f"The second group's value is {base:.4g}.")
        truths = whole.truths[::2]
        return whole._replace(truths=truths[(truths > low) & (truths < high)], bounds=(low, high))

    def predict(self, amount: float = 1, *, group: int = 1) -> Analysis:
        """Predict further data in the first or the second group."""
        inputs.choice(group, "group", (1, 2))
        if not isinstance(prior := self.prior[0], tuple):
            raise InputError("Prediction needs a pair of priors, one for each group.")
        return self.groups(prior)[group - 1].predict(amount)

    def _contrast(self, first: Any, second: Any) -> Distribution:
        if self.contrast == "ratio" and isinstance(first, Gamma) and isinstance(second, Gamma):
            scale = first.mean() / second.mean()
            return ScaledF(df1=2 * first.alpha, df2=2 * second.alpha, scale=scale)
        return Contrast(first, second, self.contrast)
