"""A generalised linear model's Bayesian side."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from bothways.analyses.scalar import Named
from bothways.arrays import Array
from bothways.distributions import Distribution, Draws, Normal
from bothways.errors import ImproperError, InputError, NoAnswerError
from bothways.lazy import cached_property
from bothways.linear.generalised import Scored
from bothways.linear.integration import Integrand
from bothways.linear.quasi import Quasi
from bothways.linear.restriction import Restriction
from bothways.linear.spread import Spread
from bothways.linear.triangles import triangle_of
from bothways.linear.weak_prior import Prior, WeakPrior, read_prior
from bothways.results.settings import name_of
from bothways.results.sides import Unanswered, answer
from bothways.simulation.diagnostics import weighted_ess
from bothways.simulation.sample import Sample

DEFAULT_PRIOR = WeakPrior()
# So wide a prior would stack a test in favour of H0. For two equal groups, this one gives the log
# of the odds ratio an sd of 1.
DEFAULT_TEST_PRIOR = WeakPrior(0.5)
_DRAWS_IN_A_STUDY = 2000


@dataclass
class Generalised(Scored):
    """Nothing is simulated until it is asked for, and the order of asking changes nothing.

    `found` holds each prior's posterior, and is shared with the same model under other settings.
    """

    draws: int | None
    seed: Any
    found: dict[int, tuple[Any, Prior, Sample]] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)  # of the trials, offset or exposure

    def checked(self) -> Self:
        """Refuse priors that do not suit the model."""
        settings, has_shape = self.settings, self.problem.response.has_shape
        for name in "prior", "test_prior":
            given = getattr(settings, name)
            if given is not None and id(given) not in self.found:
                settings = settings._replace(
                    **{name: read_prior(given, self.names, has_shape, name)}
                )
        if settings.test_prior is not None and not _is_proper(settings.test_prior):
            raise InputError(f"test_prior is {settings.test_prior}, but it must be proper.")
        self.settings = settings._replace(prior=settings.prior or DEFAULT_PRIOR)
        return super().checked()

    @property
    def prior(self) -> Named:
        """The prior behind the posterior."""
        return self.settings.prior, self._name_of(self.settings.prior)

    @property
    def posterior(self) -> Sample:
        """Weighted draws of the coefficients, and of a gamma's shape."""
        return self._under(self.settings.prior)[1]

    def marginal(self, row: Array) -> Distribution:
        """Return the posterior of row @ beta."""
        sample = self.posterior
        return Draws(sample.points[:, : len(row)] @ row, sample.weights)

    def marginal_prior(self, row: Array) -> Distribution | None:
        """Return the prior of row @ beta, if it has a closed form."""
        bounded = self.problem.response.link.bounded  # then it is cut down to valid means
        return None if bounded else self._under(self.settings.prior)[0].marginal(row)

    def credible_ellipsoid(self, rows: Array) -> tuple[Spread, float]:
        """Return the ellipsoid, shaped by the posterior's covariance, that holds `level` of it."""
        sample = self.posterior
        points = sample.points[:, : len(self.names)] @ rows.T
        centre = points[0] + sample.weights @ (points - points[0])
        root = triangle_of((points - centre) * np.sqrt(sample.weights)[:, None])
        spread = Spread(centre, root.T, None)
        return spread, float(
            Draws(spread.distance(points), sample.weights).ppf(self.settings.level)
        )

    def test_prior_in_force(self) -> Any:
        """Return the prior behind the Bayes factors."""
        prior, test_prior = self.settings[3:]
        given = prior is not DEFAULT_PRIOR and _is_proper(prior)
        return test_prior or (prior if given else DEFAULT_TEST_PRIOR)

    def test_prior_name(self) -> str:
        """Write the prior behind the Bayes factors."""
        return self._name_of(self.test_prior_in_force())

    def log_bf10(self, null: Restriction, alternative: str) -> float:
        """Return the log of the ratio of evidences. H0's prior is H1's, given the hypothesis."""
        given = self.test_prior_in_force()
        return self._log_evidence(given, null, alternative) - self.log_evidence_given(null)

    def log_evidence(self) -> float:
        """Return log p(y)."""
        self.require_distribution("evidence")
        if not _is_proper(self.settings.prior):
            raise ImproperError("The evidence needs a proper prior.")
        return self._log_evidence(self.settings.prior)

    def standing(self) -> tuple[str, float]:
        """Return log p(y) under the test prior."""
        self.require_distribution("evidence to set against another fit's. Use .test() or .terms()")
        return "absolute", self.log_evidence_given(None)

    def log_evidence_given(self, null: Restriction | None) -> float:
        """Return log p(y | H0): the integral over H0, divided by the prior's own integral there."""
        if null is None:
            return self._log_evidence(self.test_prior_in_force())
        prior, problem, rng = self._under(self.test_prior_in_force())[0], self.problem, self._rng(1)
        if not np.isfinite(density := prior.log_density_of(null, rng)):
            raise NoAnswerError("The test prior's density at the null must be positive and finite.")
        # A unit of gamma within H0, and one of A beta across it, take up this much room in beta.
        across = Spread(null.values, null.rows @ problem.basis, None).cholesky.diagonal()
        room = self._log_room - np.log(across).sum()
        integrand = Integrand.of(problem.given(null), prior, self._quasi)
        total = integrand.log_integral(self.names, self.draws, rng)
        return self._with_constant(
            total + room - density - prior.log_share(problem, null, None, rng)
        )

    def refitted(self, data: Array, rng: np.random.Generator) -> Self:
        """Return this analysis of another response."""
        problem, draws = replace(self.problem, y=data), self.draws or _DRAWS_IN_A_STUDY
        return replace(self, problem=problem, draws=draws, seed=int(rng.integers(2**63)), found={})

    def rivals_along(self, row: Array) -> dict[str, Any]:
        """Return priors for one coefficient, worth a quarter of the data and centred near them."""
        j = int(np.abs(row * self.sampling.scales).argmax())
        centre, se = self.estimate[j], self.sampling.scales[j]
        return {
            f"centred {k:+d} se": {self.names[j]: Normal(mean=centre + k * se, sd=2 * se)}
            for k in (-6, -3, 0, 3, 6)
        }

    def notes(self) -> list[str]:
        """Add how the posterior was computed, and how precisely."""
        fit, sample = answer(super().notes), answer(lambda: self.posterior)
        notes = [] if isinstance(fit, Unanswered) else fit
        if not isinstance(sample, Unanswered):
            kind = "Quasi-posterior" if self._quasi else "Posterior"
            notes.append(f"{kind}: {sample.method}, worth {round(sample.ess, -2):,.0f} draws.")
        return notes

    def _under(self, given: Any) -> tuple[Prior, Sample]:
        if id(given) not in self.found:
            prior = Prior.of(given, self.problem, self.squares)
            if not prior.proper and isinstance(peak := answer(lambda: self.peak), Unanswered):
                raise ImproperError(f"Under this prior the posterior may be improper. {peak.error}")
            # Far out a quasi-likelihood falls only as |beta|^(-n/2).
            if not prior.proper and self._quasi and self.n <= 2 * len(self.names) + 4:
                raise ImproperError("With so few rows, a quasi family needs a proper prior.")
            integrand = Integrand.of(self.problem, prior, self._quasi)
            sample = integrand.sample(self.names, self.draws, self._rng(0))
            self.found[id(given)] = given, prior, sample  # keeping `given` keeps its id unique
        return self.found[id(given)][1:]

    def _log_evidence(
        self, given: Any, null: Restriction | None = None, alternative: str = "two-sided"
    ) -> float:
        """Return log p(y), with the prior cut down to valid means and to the alternative's side."""
        (prior, sample), side, share = self._under(given), None, 1.0
        if null is not None and alternative != "two-sided":
            side = np.append(null.rows[0], -null.values) * (1 if alternative == "greater" else -1)
            weights = sample.weights[sample.points[:, : len(self.names)] @ side[:-1] > -side[-1]]
            if not weights.any() or weighted_ess(weights / weights.max()) < 20:
                raise NoAnswerError(
                    "Almost no posterior draws lie on the alternative's side, so its Bayes factor "
                    "is too small to measure."
                )
            share = weights.sum()
        cut = prior.log_share(self.problem, None, side, self._rng(2))
        return self._with_constant(sample.log_integral + self._log_room + np.log(share) - cut)

    def _with_constant(self, total: float) -> float:
        problem = self.problem
        return float(total + problem.response.constant(problem.y, problem.trials))

    @cached_property
    def _quasi(self) -> Quasi | None:
        if not self.problem.response.quasi:
            return None
        if isinstance(answer(lambda: self.peak), Unanswered):
            raise NoAnswerError(
                "A quasi family measures its dispersion at the frequentist estimate, and there is "
                "none. Drop or merge terms, or use the plain family."
            )
        return Quasi(self.peak.kernel, self.dispersion * self.df_residual, self.n)

    @cached_property
    def _log_room(self) -> float:
        """The log of the volume in beta of a unit of gamma. The basis is triangular."""
        return float(np.log(np.abs(self.problem.basis.diagonal())).sum())

    def _rng(self, stream: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, stream])

    def _name_of(self, prior: Any) -> str:
        if not isinstance(prior, dict):
            return prior if isinstance(prior, str) else repr(prior)
        rest = any(name not in prior for name in self.names)
        return "; ".join(filter(None, [name_of(prior), "the rest weak" * rest]))


def _is_proper(prior: Any) -> bool:
    if isinstance(prior, dict):
        return all(law.proper for law in prior.values())
    return not isinstance(prior, str)
