"""The three large-sample tests for any model, and the intervals that invert them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import chdtrc, ndtr

from bothways import inputs
from bothways.arrays import Array, Seed
from bothways.display.progress import progress_bar
from bothways.distributions import Region
from bothways.errors import ConvergenceError, InputError, NoAnswerError
from bothways.lazy import cached_property
from bothways.likelihood import Likelihood
from bothways.likelihood.nuisance import Profile
from bothways.likelihood.parameters import Parameters
from bothways.likelihood.target import as_likelihood
from bothways.numerics.modes import inverse_root
from bothways.testing.hypothesis import Alternative, Hypothesis, Test
from bothways.testing.pivots import Signed

NAMES = {"likelihood-ratio": "likelihood ratio", "wald": "Wald", "score": "score"}
_FAR = np.array([[-25.0], [25.0]])  # from the estimate, on the log or logit scale


def likelihood_ratio_test(
    model: Any,
    x: Any = None,
    *,
    null: Any,
    alternative: Alternative = "two-sided",
    bartlett: int = 0,
    rng: Seed = None,
) -> Test:
    """Refer twice the fall in the maximised log-likelihood under H0 to chi-squared.

    `null` gives values to some parameters, by name; the degrees of freedom count them. A test of
    one parameter can be one-sided, and then uses the statistic's signed root. Bartlett's
    correction rescales the statistic so that its mean under H0 is the degrees of freedom:
    `bartlett` is the number of samples simulated to find that mean, at least 100.

    >>> from bothways import Poisson
    >>> likelihood_ratio_test(Poisson, [4, 6, 8], null=4)
    likelihood ratio test: χ² = 2.597 on 1 df, p = 0.1071
    """
    held = Restriction.of(as_likelihood(model, x), null, "likelihood-ratio")
    plain = held.test(alternative)
    if not inputs.whole(bartlett, "bartlett", 0, 1e6):
        return plain
    count = inputs.whole(bartlett, "bartlett", 100, 1e6)
    factor, error = held.bartlett(count, inputs.generator(rng))
    note = f"Bartlett factor {factor:.3f}, with Monte Carlo error {error:.3f}."
    return replace(held.test(alternative, factor), name=f"corrected {plain.name}", note=note)


def wald_test(
    model: Any, x: Any = None, *, null: Any, alternative: Alternative = "two-sided"
) -> Test:
    """Refer (estimate - null)' V^-1 (estimate - null) to chi-squared, with V from J(estimate).

    The arguments are those of `likelihood_ratio_test`. This one changes with the parametrisation.

    >>> from bothways import Poisson
    >>> wald_test(Poisson, [4, 6, 8], null=4)
    Wald test: χ² = 2 on 1 df, p = 0.1573
    """
    return Restriction.of(as_likelihood(model, x), null, "wald").test(alternative)


def score_test(
    model: Any, x: Any = None, *, null: Any, alternative: Alternative = "two-sided"
) -> Test:
    """Refer U' I^-1 U, at the best point under H0, to chi-squared.

    The arguments are those of `likelihood_ratio_test`. For censored data, or a model that is
    only a log-density, the observed information stands in for the expected I. The test exists
    even when the unrestricted estimate does not.

    >>> from bothways import Poisson
    >>> score_test(Poisson, [4, 6, 8], null=4)
    score test: χ² = 3 on 1 df, p = 0.08326
    """
    return Restriction.of(as_likelihood(model, x), null, "score").test(alternative)


def inverted_interval(
    model: Any, x: Any = None, *, test: str = "likelihood-ratio", level: float = 0.95
) -> Any:
    """Return the values around each estimate that `test` does not reject; a dict if several.

    `test` is "likelihood-ratio", which gives the profile interval, "wald" or "score". All end at
    the parameter's bounds.

    >>> from bothways import Poisson
    >>> inverted_interval(Poisson, [4])
    [1.2418, 9.29229]
    """
    likelihood, level = as_likelihood(model, x), inputs.level(level)
    regions: dict[str, Region] = {
        name: pivot_of(likelihood, name, test).interval(level, Hypothesis())
        for name in likelihood.names
    }
    return regions if len(regions) > 1 else regions[likelihood.names[0]]


def read_null(null: Any, space: Parameters) -> dict[str, float]:
    """Accept a dict of values, or the value of the only parameter, strictly inside the bounds."""
    if not isinstance(null, Mapping) and len(space) == 1:
        null = {space.names[0]: null}
    if not isinstance(null, Mapping) or not null:
        raise InputError(f"null is {null!r}, but it must be a dict with some of {space.names}.")
    for name in null:
        space.position(name)
    return {k: inputs.number(v, "null", inputs.inside(*space.bounds[k])) for k, v in null.items()}


def pivot_of(likelihood: Likelihood, name: str, kind: str) -> Signed:
    """Return the signed root of a test of one parameter, as a function of its null value."""
    held, i = Restriction.of(likelihood, None, kind, name), likelihood.parameters.position(name)
    bounds, centre = likelihood.parameters.bounds[name], float(likelihood.best_point[i])
    if centre in bounds:
        centre += (1e-6 if centre == bounds[0] else -1e-6) * min(bounds[1] - bounds[0], 1)
        step = 1.0
    else:
        try:
            step = float(likelihood.standard_errors[i])
        except NoAnswerError:  # a kink at the peak, which stops only Wald's test
            step = float(likelihood.x.std()) or 1.0
    low, high = bounds
    if kind == "score" and np.isfinite(bounds).any():
        # This statistic can level off, and does so long before the profile is lost in rounding.
        box = likelihood.parameters.box.only(i)
        low, high = np.sort(box.from_free(box.to_free(np.array([centre])) + _FAR), axis=None)
    return Signed(lambda value: held.signed_root(np.clip([value], low, high)), centre, step, bounds)


@dataclass(frozen=True)
class Restriction:
    """The parameters `names`, held at `values`, and the kind of test that judges that."""

    likelihood: Likelihood
    names: tuple[str, ...]
    values: Array
    kind: str

    @classmethod
    def of(cls, likelihood: Likelihood, null: Any, kind: str, name: str = "") -> "Restriction":
        """Read a null hypothesis; or take only a parameter's `name`, with values to come."""
        inputs.choice(kind, "test", NAMES)
        if likelihood.model.support_moves:
            raise NoAnswerError(
                "The model's support moves with its parameters, so the large-sample tests and "
                "intervals do not hold for it."
            )
        given = {name: np.nan} if name else read_null(null, likelihood.parameters)
        return cls(likelihood, tuple(given), np.array(list(given.values())), kind)

    def test(self, alternative: str, factor: float = 1) -> Test:
        """Return the test, with its statistic divided by Bartlett's `factor`."""
        hypothesis, df = Hypothesis(self.values, alternative), len(self.names)
        name = f"{NAMES[self.kind]} test"
        if alternative == "two-sided":
            statistic = self.statistic(self.values) / factor
            return Test(name, "χ²", statistic, float(chdtrc(df, statistic)), df)
        if df > 1:
            raise InputError(f"alternative is {alternative!r}, which needs a null of one value.")
        z = self.signed_root(self.values) / factor**0.5
        return Test(name, "z", z, hypothesis.pvalue(ndtr(z), ndtr(-z)))

    @np.errstate(over="ignore")
    def statistic(self, values: Array) -> float:
        """Return the chi-squared statistic for these null values."""
        likelihood = self.likelihood
        if self.kind == "likelihood-ratio":
            return 2 * max(likelihood.maximum - float(self._profile.log(values[None])[0]), 0)
        if self.kind == "wald":
            gap = likelihood.best_point[self._profile.held] - values
            root = likelihood.covariance_root[self._profile.held]
            sd = np.linalg.norm(root, axis=1)
            return float((np.linalg.lstsq(root / sd[:, None], gap / sd)[0] ** 2).sum())
        return float(np.square(self._score_root(values)))

    def signed_root(self, values: Array) -> float:
        """Return the root of the statistic, positive if the data point above the null value."""
        if self.kind == "score":
            return self._score_root(values)
        gap = self.likelihood.best_point[self._profile.held[0]] - values[0]
        return float(np.sign(gap) * self.statistic(values) ** 0.5)

    def bartlett(self, count: int, rng: np.random.Generator) -> tuple[float, float]:
        """Simulate the statistic's mean under H0, over its degrees of freedom, with its error.

        The correction is small beside the noise of a plain average. Regressing on functions of
        the score that have mean zero removes most of that noise.
        """
        likelihood, model = self.likelihood, self.likelihood.model
        if likelihood.censored is not None:
            raise InputError("Bartlett's correction simulates, which censored data do not allow.")
        points = self._profile.points(self.values[None])
        draw = model.simulator_at(points[0], len(likelihood.x))
        found, scores = np.empty(count), np.empty((count, points.size))
        with progress_bar("Bartlett's correction", count) as bar:
            for i in range(count):
                sample = Likelihood(model, draw(1, rng)[0])
                try:
                    found[i] = replace(self, likelihood=sample).statistic(self.values)
                except NoAnswerError as problem:
                    raise ConvergenceError(f"In a sample simulated under H0: {problem}") from None
                scores[i] = sample.slopes(points, mixed=False)[0][0]
                bar.update()
        design = np.column_stack([np.ones(count), *self._controls(points, scores)])
        weights = np.linalg.lstsq(design, found / len(self.names))[0]
        noise = np.std(found / len(self.names) - design @ weights, ddof=design.shape[1])
        return float(weights[0]), float(noise / count**0.5)

    def _controls(self, points: Array, scores: Array) -> list[Array]:
        """Return the standardised score for the held parameters, and its square less its mean."""
        if not self.likelihood.model.knows_its_distribution:
            return []
        information, again = (self.likelihood.information_at(points, seed) for seed in (0, 1))
        root = inverse_root(information)[0]
        if not np.array_equal(information, again) or not np.isfinite(scores @ root).all():
            return []  # the information is itself simulated, or H0 is fitted on a bound
        z = scores @ root @ np.linalg.qr(root[self._profile.held].T)[0]
        return [*z.T, (z**2 - 1).sum(axis=1)]

    def _score_root(self, values: Array) -> float:
        likelihood, points = self.likelihood, self._profile.points(values[None])
        score, hessian = likelihood.slopes(points)
        expected = likelihood.censored is None and likelihood.model.knows_its_distribution
        z = score[0] @ inverse_root(likelihood.information_at(points, 0) if expected else -hessian)
        if not np.isfinite(z).all():
            place = likelihood.parameters.describe(points[0])
            raise NoAnswerError(f"There is no score test: the information fails at {place}.")
        return float(np.copysign(np.linalg.norm(z), score[0, self._profile.held[0]]))

    @cached_property
    def _profile(self) -> Profile:
        likelihood = self.likelihood
        try:
            return likelihood.profile(*self.names)
        except NoAnswerError:
            if self.kind != "score":
                raise
        held = [likelihood.parameters.position(name) for name in self.names]
        return Profile(likelihood.at, likelihood.parameters, held, likelihood.model.trial_points[0])
