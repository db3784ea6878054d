"""Set the two analyses of grouped data side by side."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from bothways import inputs
from bothways.analyses.scalar import Named, plural
from bothways.distributions import Cauchy, Distribution, HalfT
from bothways.errors import InputError, NoAnswerError
from bothways.lazy import cached_property
from bothways.likelihood.weighting import log_average, require_within, weighted
from bothways.multilevel.evidence import log_likelihood_of_mean
from bothways.multilevel.groups import Groups
from bothways.multilevel.posterior import (
    BETWEEN,
    MEAN,
    WITHIN,
    GroupedPosterior,
    prior_of_ratio,
    require_continuous,
)
from bothways.multilevel.reml import Reml
from bothways.results import (
    Analysis,
    Bayesian,
    BayesianSet,
    Experiment,
    Frequentist,
    FrequentistSet,
    Prediction,
    Settings,
)
from bothways.results.settings import is_proper
from bothways.testing.bayes_factors import truncation
from bothways.testing.hypothesis import Test
from bothways.testing.pivots import Exact


@dataclass
class Grouped(Analysis):
    """Groups with a common mean and spread. The null value is a dict with one entry."""

    data: Groups
    ratio: float | None

    @cached_property
    def places(self) -> dict[str, int | None]:
        """Each quantity's name, with the number of its group if it is a group's mean."""
        tops = [MEAN] + [BETWEEN] * (self.ratio is None) + [WITHIN] * (not self.data.known)
        groups = {f"group[{label}]": j for j, label in enumerate(self.data.labels)}
        return dict.fromkeys(tops) | groups

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The overall mean, the unknown sds, and the groups' means."""
        return tuple(self.places)

    @property
    def title(self) -> str:
        """The table's heading."""
        return (
            f"Hierarchical model: {plural(self.data.n, 'observation')} in {self.data.count} groups"
        )

    @property
    def tested(self) -> str:
        """The quantity that the hypothesis is about."""
        return next(iter(self.settings.hypothesis.null))

    def hypotheses(self) -> str:
        """Write H0 and H1."""
        return self.settings.about(self.tested).hypothesis.describe(self.tested)

    def checked(self) -> Self:
        """Refuse priors that do not suit the model."""
        prior, test_prior = self.settings.prior, self.settings.test_prior
        if prior is not None:
            if self.ratio is not None:
                raise InputError("ratio fixes the spread, so it has no prior. Give one of the two.")
            require_continuous(prior, "prior")
            require_within(prior, "the spread", (0, np.inf))
        if test_prior is not None:
            require_continuous(test_prior, "test_prior")
            if not is_proper(test_prior):
                raise InputError(f"test_prior is {test_prior}, but it must be proper.")
        return self

    @cached_property
    def reml(self) -> Reml:
        """The frequentist fit."""
        return Reml(self.data, self.ratio)

    def frequentist(self) -> FrequentistSet:
        """Return the REML estimates, the groups' best linear unbiased predictors and the test."""
        fit, method = self.reml, "REML" if self.ratio is None else "generalised least squares"
        method += ", with shrunken group means"

        def one(name: str) -> Frequentist:
            settings = self.settings.about(name)
            if name == BETWEEN:
                tau = (fit.ratio * fit.variance) ** 0.5
                return Frequentist(
                    settings, tau, method, fit.se_of_between_sd, fit.between_sd, self.test
                )
            if name == WITHIN:
                pivot = Exact(fit.within_sd(), fit.within_sd())
                return Frequentist(
                    settings, fit.variance**0.5, method, fit.se_of_within_sd, lambda: pivot
                )
            if name != MEAN:
                return self._predicted(settings, method, self.places[name])
            law = fit.mean()
            return Frequentist(
                settings,
                float(law.location),
                method,
                lambda: law.scale,
                fit.pivot_of_mean,
                self.test,
            )

        variances = {"between_variance": fit.ratio * fit.variance}
        variances |= {} if self.data.known else {"within_variance": fit.variance}
        return FrequentistSet(self.settings, self.names, one, method, self.test, **variances)

    def test(self) -> Test:
        """Return the F test of no spread, or the test of the mean."""
        if self.tested == BETWEEN:
            return self.reml.test_of_no_spread()
        return self.reml.test_of_mean(self.settings.about(MEAN).hypothesis)

    @cached_property
    def prior(self) -> Named:
        """The prior of the spread, and the whole prior in words."""
        data, spread = self.data, BETWEEN if self.data.known else f"{BETWEEN} / {WITHIN}"
        rest = "flat in mean" + ", flat in log within sd" * (not data.known)
        if self.ratio is not None:
            return prior_of_ratio(self.ratio), f"variance ratio {self.ratio:g}; {rest}"
        prior = self.settings.prior or HalfT(df=3, scale=self.data.overall_sd)
        return prior, f"{spread} ~ {prior}; {rest}"

    @cached_property
    def posterior(self) -> GroupedPosterior:
        """The joint posterior."""
        return GroupedPosterior(self.data, self.prior[0], self.places)

    def bayesian(self) -> BayesianSet:
        """Return the posterior, its marginals' summaries and the Bayes factor."""
        posterior, evidence = self.posterior, (self._test_prior_name, self.log_bf10)

        def one(name: str) -> Bayesian:
            settings, words = self.settings.about(name), (None, self.prior[1])
            by_median = name in (BETWEEN, WITHIN)
            return Bayesian(
                settings, posterior[name], words, evidence, lambda: posterior, by_median
            )

        return BayesianSet(self.settings, self.names, one, posterior, self.prior, evidence)

    def test_prior_in_force(self) -> Distribution:
        """Return the prior, under H1, of the spread or of the mean."""
        if self.tested == BETWEEN:
            return self.settings.given_test_prior or HalfT(df=1, scale=self.data.typical_sd)
        if self.settings.test_prior is not None:
            return self.settings.test_prior
        scale = self.data.overall_sd * (self.data.within_square / 2) ** 0.5
        return Cauchy(location=self.settings.hypothesis.null[MEAN], scale=scale)

    def log_bf10(self) -> float:
        """Return the log of the likelihood averaged over the test prior, against its null value."""
        prior, hypothesis = self.test_prior_in_force(), self.settings.about(self.tested).hypothesis
        if self.tested == BETWEEN:
            data = self.data
            total = log_average(
                lambda r: data.log_likelihood(r**2),
                prior,
                "the spread",
                (0, np.inf),
                data.ratios**0.5,
            )
            return float(total - data.log_likelihood(0.0))
        far, near = np.append(prior.median(), hypothesis.null), self.posterior[MEAN].grid()
        loglik = log_likelihood_of_mean(self.data, self.posterior.spread, far)
        after, total = weighted(loglik, prior, "the mean", (-np.inf, np.inf), near)
        return float(total - loglik(hypothesis.null) + truncation(prior, after, hypothesis))

    def rival_priors(self) -> dict[str, Any]:
        """Return narrower and wider versions of the default prior."""
        if self.ratio is not None:
            raise NoAnswerError("A given ratio has no prior to vary.")
        scales = {"1/16 as wide": 1 / 16, "1/4 as wide": 1 / 4, "4 times as wide": 4}
        return {k: HalfT(df=3, scale=v * self.data.overall_sd) for k, v in scales.items()}

    def experiment(self, name: str | None) -> Experiment:
        """Draw new groups of the same sizes, varying the mean or the between sd."""
        data, fit, null = self.data, self.reml, self.settings.hypothesis.value or {}
        name = name or next(iter(null), MEAN)
        inputs.choice(name, "name", (MEAN, BETWEEN))
        base = {MEAN: float(fit.mean().location), BETWEEN: (fit.ratio * fit.variance) ** 0.5} | null
        if name == MEAN:
            truths, low = base[MEAN] + fit.mean().scale * np.array([-3.0, 0, 3]), -np.inf
        else:
            truths, low = fit.between_sd().centre * np.array([0, 0.5, 1, 2]), 0

        def sampling(truth: float) -> Any:
            mu, tau = (base | {name: truth}).values()
            sds = np.sqrt(tau**2 + fit.variance / data.sizes)
            return lambda rng: (
                rng.normal(mu - data.origin, sds),
                fit.variance * rng.chisquare(data.within_df) if data.within_df else 0.0,
            )

        def rerun(averages: Any, within: float, rng: np.random.Generator) -> Grouped:
            return replace(self, data=replace(data, averages=averages, within=within))

        note = "Other parameters stay at their estimates, and the groups are drawn afresh."
        bounds = low, np.inf
        return Experiment(
            f"true {name}",
            truths,
            bounds,
            null.get(name),
            sampling,
            rerun,
            note,
            name=name,
            repeats=200,
        )

    def predict(self, group: Any = None, *, n: float = 1, sd: float | None = None) -> Prediction:
        """Predict the average of n further observations, from `group` or from a new group."""
        n = inputs.number(n, "n", inputs.between(1, np.inf)) if n != np.inf else n
        if (sd is None) == (self.data.known and n < np.inf):
            raise InputError(
                "Give sd=, the new observations' own, exactly when the data came with sd=."
            )
        noise = (1 if sd is None else inputs.number(sd, "sd", inputs.POSITIVE) ** 2) / n
        j = None if group is None else self._number_of(group)

        def classical(settings: Settings) -> Frequentist:
            return self._predicted(settings, "best linear unbiased predictor", j, noise)

        what = {1: "A further observation", np.inf: "The mean"}.get(n, f"The average of {n:g} more")
        title = f"{what} in " + ("a new group" if j is None else f"group {self.data.labels[j]}")
        return Prediction(
            self.settings,
            title,
            "value",
            classical,
            lambda: self.posterior.averaged.of_mean(j, True, noise),
            self.prior,
        )

    def _predicted(
        self, settings: Settings, method: str, j: int | None, noise: float = 0
    ) -> Frequentist:
        def pivot() -> Exact:
            law = self.reml.law_of_group(j, noise)
            return Exact(law, law)

        centre, se = self.reml.predictor(j, noise)
        return Frequentist(settings, centre, method, lambda: se, pivot)

    def _number_of(self, group: Any) -> int:
        if (j := self.places.get(f"group[{inputs.label_text(group)}]")) is None:
            raise InputError(
                f"There is no group {group!r}; the first is {self.data.labels[0]!r}. For a new "
                "group, leave group= out."
            )
        return j

    def _test_prior_name(self) -> str:
        relative = self.tested == BETWEEN and not self.data.known
        return f"{self.tested}{f' / {WITHIN}' * relative} ~ {self.test_prior_in_force()}"
