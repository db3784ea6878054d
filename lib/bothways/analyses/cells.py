"""Multinomial counts, set against a null model of their probabilities."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from scipy.special import chdtrc, xlogy

from bothways import inputs
from bothways.analyses.null_models import NullModel, log_dirichlet_evidence
from bothways.analyses.proportion import Proportion
from bothways.analyses.scalar import Named, plural
from bothways.arrays import Array, Real, extremes
from bothways.display.progress import progress_bar
from bothways.distributions import Beta, Dirichlet, Multinomial
from bothways.errors import InputError
from bothways.lazy import cached_property
from bothways.results import Analysis, BayesianSet, Experiment, FrequentistSet
from bothways.testing.hypothesis import Test

Statistic: TypeAlias = Literal["pearson", "likelihood-ratio"]

STATISTICS = {"pearson": ("Pearson's test", "χ²"), "likelihood-ratio": ("likelihood ratio", "G")}


@dataclass
class Cells(Analysis):
    """The hypothesis holds a `NullModel`. The p-value uses `repeats` simulated tables, if any."""

    counts: Array
    labels: tuple[str, ...]
    statistic: str
    repeats: int
    seed: int | None

    @property
    def names(self) -> tuple[str, ...]:
        """The cells' labels."""
        return self.labels

    @property
    def null(self) -> NullModel:
        """What H0 says."""
        return self.settings.hypothesis.null

    @property
    def title(self) -> str:
        """The table's heading."""
        total = plural(self.counts.sum(), "count")
        return f"{self.null.title}: {total} in {len(self.counts)} cells"

    def hypotheses(self) -> str:
        """Write H0."""
        return f"H0: {self.null.describe()}"

    def checked(self) -> Self:
        """Refuse a prior that is not a Dirichlet over the cells."""
        for name in "prior", "test_prior":
            if (prior := getattr(self.settings, name)) is None:
                continue
            fits = isinstance(prior, Dirichlet) and prior.dimension == len(self.counts)
            if not (fits and (prior.proper or name == "prior")):
                raise InputError(
                    f"{name} is {prior!r}, but it must be a {'proper ' * (name != 'prior')}"
                    f"Dirichlet over the {len(self.counts)} cells."
                )
        return self

    @cached_property
    def expected(self) -> Array:
        """The counts expected under H0."""
        expected = np.add.reduce(self.counts) * self.null.probabilities(self.counts)
        expected.setflags(write=False)
        return expected

    def frequentist(self) -> FrequentistSet:
        """Return each cell's share, the `expected` counts, H0's `parameters` and the test."""
        return FrequentistSet(
            self.settings,
            self.labels,
            lambda name: self._cell(name).frequentist(),
            "maximum likelihood, Clopper-Pearson interval",
            self.test,
            expected=self.expected,
            parameters=self.null.estimates(self.counts),
        )

    def test(self) -> Test:
        """Return the chi-squared test, or its simulated form."""
        (name, symbol), expected = STATISTICS[self.statistic], self.expected
        value = float(self._distance(self.counts, expected))
        if self.repeats:
            p = self._simulated_pvalue(value)
            error = (p * (1 - p) / self.repeats) ** 0.5
            note = f"The p-value is from {self.repeats:,} simulated tables, to within ±{error:.1g}."
            return Test(name, symbol, value, p, note=note)
        df = len(self.counts) - 1 - self.null.estimated
        least, note = extremes(expected)[0], ""
        if least < 1 or (least < 5 and (expected < 5).mean() > 0.2):  # Cochran's rule
            note = f"Expected counts fall to {least:.2g}; simulate=9999 is safer than χ²."
        return Test(name, symbol, value, float(chdtrc(df, value)), df, note)

    @cached_property
    def prior(self) -> Named:
        """The prior behind the posterior."""
        if (given := self.settings.prior) is not None:
            return given, repr(given)
        return Dirichlet(a=np.full(len(self.counts), 0.5)), "Jeffreys, Dirichlet(1/2)"

    def test_prior_in_force(self) -> Any:
        """Return the prior behind the Bayes factor."""
        return self.settings.given_test_prior or Dirichlet(a=np.ones(len(self.counts)))

    def rival_priors(self) -> dict[str, Any]:
        """Return priors that pull towards H0 with a growing share of the data's weight."""
        return {
            f"H0, worth {share:.0%} of n": Dirichlet(a=0.5 + share * self.expected)
            for share in (0.05, 0.1, 0.25, 0.5, 1)
        }

    def bayesian(self) -> BayesianSet:
        """Return the Dirichlet posterior and the Bayes factor."""
        posterior, given = (
            Dirichlet(a=self.prior[0].a + self.counts),
            self.settings.given_test_prior,
        )
        posterior.require_proper()

        def log_bf10() -> float:
            a = self.test_prior_in_force().a
            under_null = self.null.log_evidence(self.counts, a, self.seed)
            return log_dirichlet_evidence(self.counts, a) - under_null

        def one(name: str) -> Any:
            side = self._cell(name).bayesian()
            return type(side)(side.settings, side.posterior, (side.prior, self.prior[1]))

        evidence = lambda: repr(given) if given else "uniform over the cells", log_bf10
        return BayesianSet(self.settings, self.labels, one, posterior, self.prior, evidence)

    def experiment(self, name: str | None) -> Experiment:
        """Repeat the same total, on the line from H0 (at 0) to the observed shares (at 1)."""
        n = self.counts.sum()

        def rerun(counts: Array, rng: np.random.Generator) -> Cells:
            return replace(self, counts=counts.astype(float), seed=int(rng.integers(2**63)))

        return Experiment(
            "way from H0 to the observed shares",
            np.linspace(0, 1, 11),
            (0, 1),
            0.0,
            lambda t: Multinomial(n=n, p=((1 - t) * self.expected + t * self.counts) / n),
            rerun,
            estimates=False,
            repeats=200 if hasattr(self.null, "model") else 1000,
        )

    def predict(self, trials: int = 1, *, cell: str) -> Analysis:
        """Predict how many of further trials fall in one cell."""
        inputs.choice(cell, "cell", self.labels)
        return self._cell(cell).predict(trials)

    @cached_property
    def _positions(self) -> tuple[dict[str, int], float, float]:
        totals = self.counts.sum(), self.prior[0].a.sum()
        return {name: i for i, name in enumerate(self.labels)}, *totals

    def _cell(self, name: str) -> Proportion:
        positions, n, weight = self._positions
        a = self.prior[0].a[positions[name]]
        settings = self.settings.untested._replace(prior=Beta(a=a, b=max(weight - a, 0)))
        return Proportion(settings, float(self.counts[positions[name]]), float(n))

    def _distance(self, counts: Array, expected: Array) -> Real:
        expected = np.maximum(expected, 1e-200)  # so that a cell of an empty margin adds nothing
        if self.statistic == "pearson":
            gaps = counts - expected
            return np.vecdot(gaps, gaps / expected)
        return np.maximum(2 * xlogy(counts, counts / expected).sum(axis=-1), 0)

    def _simulated_pvalue(self, value: float) -> float:
        rng, extreme = np.random.default_rng(self.seed), 0
        block = 20 if hasattr(self.null, "model") else max(2**18 // len(self.counts), 1)
        with progress_bar("Simulated tables", self.repeats) as bar:
            for done in range(0, self.repeats, block):
                tables = self.null.simulate(self.counts, min(block, self.repeats - done), rng)
                expected = self.counts.sum() * self.null.probabilities(tables)
                extreme += int((self._distance(tables, expected) >= value * (1 - 1e-9)).sum())
                bar.update(len(tables))
        return (1 + extreme) / (1 + self.repeats)
