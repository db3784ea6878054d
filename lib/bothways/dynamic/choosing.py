"""Choose discounts or variances from the likelihood, both ways."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from bothways import inputs
from bothways.analyses.fit import Fitted
from bothways.analyses.scalar import Named, plural
from bothways.arrays import Array, Seed
from bothways.distributions import Beta, Mixture, ScaledF
from bothways.dynamic.filtering import NOTHING
from bothways.dynamic.path import law_of
from bothways.dynamic.peaks import SettingsLikelihood, SettingsTarget
from bothways.dynamic.run import MOST_STEPS
from bothways.dynamic.stretch import Stretch
from bothways.dynamic.surface import Surface
from bothways.errors import ConvergenceError, InputError, NoAnswerError
from bothways.lazy import cached_property
from bothways.likelihood import Model
from bothways.results import Experiment, Frequentist, Prediction, Settings
from bothways.results.settings import name_of
from bothways.simulation.importance import weighted_sample

_MOST_UNKNOWNS = 8
_CHEAP = 1000  # times by squared states: a filter this small can be run 100,000 times
_DRAWS = 10_000


def analysis(surface: Surface, settings: Settings, rng: Seed) -> "Chosen":
    """Write the surface as a `Model`, so that the general methods of chapter 5 apply."""
    names = surface.names
    inputs.whole(len(names), "The number of unknown settings", 1, _MOST_UNKNOWNS)
    priors = _default_priors(surface)
    start = {k: 0.9 if isinstance(law, Beta) else law.scale / 4 for k, law in priors.items()}
    if NOTHING.plus(surface.trace(np.array([list(start.values())]))).count <= len(names):
        raise NoAnswerError(
            f"Once the states are determined, too few observations remain to choose {len(names)} "
            "settings. Use a longer series, or a smaller model."
        )
    model = Model(
        lambda _, **values: surface.log(np.hstack([values[name] for name in names]))[:, None],
        {name: law.support() for name, law in priors.items()},
        start=start,
    )
    seed = inputs.seed(rng)
    likelihood = SettingsLikelihood(model, surface)
    chosen = Chosen(settings, likelihood, "likelihood-ratio", seed, surface).checked()
    inputs.instance(chosen.settings.prior or {}, "prior", dict, "a dict of distributions, by name")
    return chosen


def _default_priors(surface: Surface) -> dict[str, Any]:
    """Return uniform discounts, and variances on the scale of the steps that y takes."""
    size, priors = np.mean(np.diff(surface.observed) ** 2), {}
    if size < 1e-290:
        raise InputError(
            "y moves by steps too small to square in floating point. Change its units."
        )
    for block in surface.layout.blocks:
        for label, direction in zip(block.labels, block.directions, strict=True):
            # A coefficient's variance acts through its predictor.
            reach = np.mean((block.F @ direction) ** 2) if block.F.ndim == 2 else 1
            priors[label] = ScaledF(df1=1, df2=3, scale=size / (reach or 1))
    law = np.mean(np.abs(surface.observed) ** surface.noise.power)
    priors["V"] = ScaledF(df1=1, df2=3, scale=size * np.median(surface.stretch.weights) / law)
    return {name: priors.get(name, Beta(a=1, b=1)) for name in surface.names}


@dataclass
class Chosen(Fitted):
    """A dynamic model's unknown settings. A learned V is integrated out on both sides."""

    surface: Surface

    @property
    def title(self) -> str:
        """The table's heading."""
        alone = f": {self.quantity}" * (self.names is None)  # several have a row each
        return f"Dynamic linear model fit to {plural(len(self.data.x), 'observation')}{alone}"

    @cached_property
    def prior(self) -> Named:
        """The priors given, with the defaults for the rest."""
        given = self.settings.prior or {}
        parts = _default_priors(self.surface) | given
        variances = {k for k, law in parts.items() if k not in given and isinstance(law, ScaledF)}
        half_t = f"half-t on the square root of {', '.join(sorted(variances))}" * bool(variances)
        rest = name_of({name: law for name, law in parts.items() if name not in variances})
        return parts, "; ".join(filter(None, [rest, half_t]))

    @cached_property
    def posterior(self) -> Any:
        """The joint posterior. Where filtering is slow, weighted draws take fewer evaluations."""
        work = len(self.surface.stretch.y) * len(self.surface.layout.G) ** 2
        if self.names is not None and work > _CHEAP:
            target = SettingsTarget.of(self.quick.with_prior(self.prior[0]), None)
            with suppress(ConvergenceError):
                return weighted_sample(target, _DRAWS, None, inputs.generator(self.seed)).checked(
                    True
                )
        return super().posterior

    def experiment(self, name: str | None) -> Experiment:
        """Refuse: a diffuse start, or a discount, does not say how to simulate a series."""
        raise NoAnswerError("Simulate series from a model of your own, in bw.studies.coverage.")

    def predict(
        self, steps: int = 1, *, x: Any = None, interventions: Mapping[Any, Any] | None = None
    ) -> Prediction:
        """Predict the observation `steps` ahead."""
        surface, steps = self.surface, inputs.whole(steps, "steps", 1, MOST_STEPS)
        missing, past = np.full((steps, 1), np.nan), surface.stretch.timeline
        future = Stretch.read(surface.layout, past, missing, None, x, interventions, None)

        def laws(points: Array, which: Any) -> Any:
            f, Q, totals = surface.forecasts(points, future)
            scale, df = totals.scale(surface.noise)
            return law_of(f[which], (scale * Q)[which], (df + 0 * f)[which])

        def classical(settings: Settings) -> Frequentist:
            law = laws(self.data.best_point[None], 0)
            method = "plug-in forecast, which ignores the error in the estimates"
            return Frequentist(
                settings, law.median(), method, law.std, lambda: law.interval(settings.level)
            )

        def predictive() -> Any:
            if self.names is None:
                nodes, weights = self.posterior[self.quantity].quadrature()
                points = nodes[:, None]
            else:
                points, weights = self._weighted_points()
            used = weights > 1e-12 * weights.max()
            return Mixture(
                components=laws(points[used], ...), weights=weights[used] / weights[used].sum()
            )

        title = f"The observation {plural(steps, 'step')} ahead"
        return Prediction(
            self.settings, title, "observation", classical, predictive, self.prior, True
        )
