"""Any family or model, fitted both ways."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from bothways import inputs
from bothways.analyses.fit_evidence import default_test_prior, log_bayes_factor, serves
from bothways.analyses.fit_prediction import averaged
from bothways.analyses.fit_repetition import free_summary, repetition, standard_errors
from bothways.analyses.posteriors import Marginals, posterior_of
from bothways.analyses.scalar import Named, plural
from bothways.approximation import gauss_hermite
from bothways.approximation.normal import carried_back
from bothways.arrays import Array, Seed
from bothways.display.formatting import figure
from bothways.distributions import Law, Normal, compound
from bothways.errors import InputError, NoAnswerError
from bothways.lazy import cached_property
from bothways.likelihood import Likelihood
from bothways.likelihood.interpolated import interpolated
from bothways.prediction import pivotal_predictive
from bothways.priors.reference import reference_prior, require_spread
from bothways.results import (
    Analysis,
    Bayesian,
    BayesianSet,
    Comparison,
    Experiment,
    Frequentist,
    FrequentistSet,
    IntervalKind,
    Prediction,
    Settings,
)
from bothways.results.settings import name_of
from bothways.testing.asymptotic import NAMES, Restriction, pivot_of, read_null
from bothways.testing.hypothesis import SIGNS, Alternative, Test


def fit(
    model: Any,
    x: Any,
    *,
    censored: Any = None,
    null: Any = None,
    alternative: Alternative = "two-sided",
    test: Literal["likelihood-ratio", "wald", "score"] = "likelihood-ratio",
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
    prior: Any = None,
    test_prior: Any = None,
    nan_policy: inputs.NanPolicy = "raise",
    rng: Seed = None,
) -> Comparison:
    """Fit a family, such as `Gamma`, or a `Model` of your own, both ways.

    `censored` marks observations known only to exceed their value. The frequentist side has
    maximum likelihood estimates, with intervals that invert the large-sample `test`. The Bayesian
    side has posterior medians, since under a reference prior a mean can be infinite. It integrates
    over up to three parameters, and otherwise simulates, with `rng`.

    `prior` is written as for a `Model`, whose own prior is the default. For a family, any
    parameter left out gets its reference prior. `null` gives values to some parameters, by name,
    and `test_prior` gives each of those a proper prior under H1. For a family's positive
    parameter the default makes value / (value + null) uniform, and a probability is uniform.

    The result's `.predict()` is about one further observation. For that, a `Model` made from a
    log-density needs `support=` or `simulate=`. To compare two families with as many parameters,
    compare their greatest log-likelihoods, `result.frequentist.likelihood.maximum`.

    >>> from bothways import Weibull
    >>> result = fit(Weibull, [6, 7, 10, 13, 16, 22, 23, 30], censored=[0] * 7 + [1])
    >>> result.frequentist.estimate.round(3).to_dict()
    {'shape': 1.863, 'scale': 18.82}
    """
    inputs.choice(test, "test", NAMES)
    likelihood = Likelihood(model, x, censored=censored, nan_policy=nan_policy)
    null = None if null is None else read_null(null, likelihood.parameters)
    prior = likelihood.model.prior_as_given if prior is None else prior
    settings = Settings.read(level, interval, null, alternative, prior, test_prior)
    seed = inputs.seed(rng)
    return Comparison(Fitted(settings, likelihood, test, seed).checked())


@dataclass
class Fitted(Analysis):
    """A likelihood of one parameter or several. The null value is a dict."""

    data: Likelihood
    kind: str
    seed: int

    def __post_init__(self) -> None:
        self.quantity = self.data.names[0]

    @property
    def names(self) -> tuple[str, ...] | None:
        """The parameters, if there are several."""
        return self.data.names if len(self.data.names) > 1 else None

    @property
    def title(self) -> str:
        """The table's heading."""
        family, censored = self.data.model.family, self.data.censored
        what = f"{family.__name__ if family else 'Model'} fit to "
        some = "" if censored is None else f", {censored.sum()} of them censored"
        return what + plural(len(self.data.x), "observation") + some

    def hypotheses(self) -> str:
        """Write H0 and H1."""
        hypothesis = self.settings.hypothesis
        pairs = [(name, figure(value, 12)) for name, value in hypothesis.null.items()]
        other = " or ".join(f"{k} {SIGNS[hypothesis.alternative]} {v}" for k, v in pairs)
        return f"H0: {' and '.join(f'{k} = {v}' for k, v in pairs)} against H1: {other}"

    def checked(self) -> Self:
        """Refuse priors that do not suit the model, and write each as a dict where it can be."""
        hypothesis, prior, test_prior = self.settings[2:]
        null, places = hypothesis.value or {}, list(self.data.parameters.places)
        if hypothesis.alternative != "two-sided" and len(null or self.data.names) > 1:
            raise InputError("A one-sided alternative needs null= to name one parameter.")
        prior, test_prior = _by_name(prior, places), _by_name(test_prior, list(null))
        for name in prior if isinstance(prior, dict) else ():
            inputs.choice(name, "A name in prior", places)
        fits = isinstance(test_prior, dict) and set(test_prior) == set(null)
        if test_prior is not None and not (fits and all(map(serves, test_prior.values()))):
            raise InputError(
                f"test_prior is {test_prior!r}, but it must be a dict with a proper distribution "
                f"for each of {', '.join(null)}."
            )
        self.settings = self.settings._replace(prior=prior, test_prior=test_prior)
        if prior is not None and (not isinstance(prior, dict) or set(prior) == set(places)):
            self.data.with_prior(prior)
        return self

    def under(self, **changes: Any) -> Self:
        """Return the same analysis with other settings. A test prior leaves the posterior alone."""
        other = super().under(**changes)
        other.quick = self.quick
        if set(changes) == {"test_prior"}:
            with suppress(NoAnswerError):
                other.posterior = self.posterior
        return other

    def frequentist(self) -> Any:
        """Return the maximum likelihood estimates, their intervals and the test."""
        data, best = self.data, self.data.best_point
        method = f"maximum likelihood, {NAMES[self.kind]} interval"

        def one(name: str) -> Frequentist:
            i = data.parameters.position(name)
            return Frequentist(
                self._settings_of(name),
                float(best[i]),
                method,
                lambda: standard_errors(data)[i],
                lambda: pivot_of(self.quick, name, self.kind),
                self.test,
            )

        if self.names is None:
            side = one(self.quantity)
            side._hold(likelihood=data)
            return side
        return FrequentistSet(self.settings, self.names, one, method, self.test, likelihood=data)

    def test(self) -> Test:
        """Return the large-sample test."""
        hypothesis = self.settings.hypothesis
        return Restriction.of(self.data, hypothesis.null, self.kind).test(hypothesis.alternative)

    @cached_property
    def prior(self) -> Named:
        """The prior behind the posterior."""
        given = self.settings.prior
        if given is not None and not isinstance(given, dict):
            return given, repr(self.data.with_prior(given).model.prior)
        parts, added = reference_prior(self.data.model, given or {})
        return parts, "; ".join(filter(None, [name_of(given or {}), added]))

    @cached_property
    def quick(self) -> Likelihood:
        """The same likelihood, for work that needs many of its values."""
        return interpolated(self.data)

    @cached_property
    def posterior(self) -> Any:
        """The joint posterior."""
        if self.settings.prior is None or isinstance(self.settings.prior, str):
            require_spread(self.data)
        return posterior_of(self.quick.with_prior(self.prior[0]), self.seed)

    def bayesian(self) -> Any:
        """Return the posterior, its marginals' summaries and the Bayes factor."""
        posterior, (prior, words) = self.posterior, self.prior
        evidence = lambda: name_of(self.test_prior_in_force()), self.log_bf10

        def one(name: str) -> Bayesian:
            own = prior.get(name) if isinstance(prior, dict) else None
            law, settings = posterior[name], self._settings_of(name)
            return Bayesian(settings, law, (own, words), evidence, lambda: posterior, True)

        if self.names is None:
            return one(self.quantity)
        return BayesianSet(self.settings, self.names, one, posterior, self.prior, evidence)

    def test_prior_in_force(self) -> dict[str, Any]:
        """Return the prior under H1 of each parameter that is tested."""
        return self.settings.test_prior or default_test_prior(self.data, self.settings)

    def log_bf10(self) -> float:
        """Return the log Bayes factor. The other parameters have one prior under H0 and H1."""
        tested = self.test_prior_in_force()
        return log_bayes_factor(self.quick, self.settings, tested, self.seed)

    def rival_priors(self) -> dict[str, Any]:
        """Return priors for each parameter, on its free scale, each worth a quarter of the data."""
        space, given = self.data.parameters, self.settings.prior
        if len(space.places) < len(space) or not (given is None or isinstance(given, dict | str)):
            return super().rival_priors()
        centre, sd = free_summary(self.data)
        return {
            f"centred {k:+d} se": {
                name: carried_back(
                    Normal(mean=centre[i] + k * sd[i], sd=2 * sd[i]), space.box.only(i)
                )
                for i, name in enumerate(space.names)
            }
            for k in (-6, -3, 0, 3, 6)
        }

    def experiment(self, name: str | None) -> Experiment:
        """Repeat a sample of the same size, varying one parameter."""

        def rerun(x: Array, rng: np.random.Generator) -> Fitted:
            data = Likelihood(self.data.model, x)
            return replace(self, data=data, seed=int(rng.integers(2**63)))

        return repetition(self.data, self.settings.hypothesis.value or {}, name, rerun)

    def predict(self) -> Prediction:
        """Predict one further observation."""
        model = self.data.model

        def classical(settings: Settings) -> Frequentist:
            law, method = self._classical_predictive()
            return Frequentist(
                settings, law.median(), method, law.std, lambda: law.interval(settings.level)
            )

        def predictive() -> Any:
            if self.names is None and not model.made_from_distribution:
                nodes, weights = self.posterior[self.quantity].quadrature()
                used = weights > 1e-12 * weights.max()
                return averaged(model, nodes[used, None], weights[used], self.seed)
            if self.names is None:
                return compound(
                    lambda t: model.distributions(t[:, None]), self.posterior[self.quantity]
                )
            return averaged(model, *self._weighted_points(), self.seed)

        prior = self.prior if self.settings.prior is not None or model.family else (None, "none")
        title = "A further observation"
        return Prediction(self.settings, title, "observation", classical, predictive, prior, True)

    def _classical_predictive(self) -> tuple[Any, str]:
        """Return exact prediction limits if there is a pivot, and otherwise the plug-in's."""
        model = self.data.model
        plug_in = averaged(model, self.data.best_point[None], np.ones(1), self.seed)
        if self.data.censored is None and model.made_from_distribution:
            with suppress(NoAnswerError):
                law = pivotal_predictive(model, self.data.x, rng=self.seed)
                return law, "median and interval from a pivot"
        return plug_in, "plug-in median and interval, which ignore the error in the estimates"

    def _weighted_points(self) -> tuple[Array, Array]:
        """Return a quadrature grid if it reproduces the posterior's area, and otherwise draws."""
        posterior = self.posterior
        if isinstance(posterior, Marginals):
            nodes = 41 if len(self.data.names) == 2 else 15
            grid = gauss_hermite(self.quick.with_prior(self.prior[0]), nodes=nodes, check=False)
            if abs(grid.log_integral - posterior.log_integral) < 1e-3:
                used = grid.weights > 1e-12
                return self.data.parameters.pack((), grid.points)[used], grid.weights[used]
        return posterior.rvs(8000, rng=self.seed), np.ones(8000)

    def _settings_of(self, name: str) -> Settings:
        """Return the settings for one parameter, with its own null value if it has one."""
        return (
            self.settings if self.settings.hypothesis.value is None else self.settings.about(name)
        )


def _by_name(prior: Any, names: list[str]) -> Any:
    if isinstance(prior, Law) and len(names) == 1:
        return {names[0]: prior}
    return dict(prior) if isinstance(prior, Mapping) else prior
