"""A generalised linear model's maximum likelihood side."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import special

from bothways.analyses.scalar import plural
from bothways.arrays import Array
from bothways.display.formatting import figure
from bothways.errors import NoAnswerError
from bothways.lazy import cached_property
from bothways.linear.design import listed
from bothways.linear.model import Linear, Rows
from bothways.linear.parabola import strays
from bothways.linear.problem import Peak, Problem
from bothways.linear.quality import Deviances
from bothways.linear.responses import GammaResponse
from bothways.linear.restriction import Restriction
from bothways.linear.scoring import greatest, maximise
from bothways.linear.separation import require_overlap
from bothways.linear.sides import Shortcuts, once
from bothways.linear.spread import Spread
from bothways.linear.squares import Squares
from bothways.numerics.roots import solve
from bothways.results.sides import Unanswered, answer
from bothways.testing.hypothesis import Hypothesis, Test
from bothways.testing.pivots import Pivot, Signed

KINDS = "auto", "wald", "likelihood-ratio"


@dataclass
class Scored(Linear):
    """`kind` names the test of a single coefficient, and so the interval that goes with it."""

    squares: Squares
    problem: Problem
    labels: Any
    kind: str

    quick_evidence = False
    frequentist_side = Deviances

    @property
    def title(self) -> str:
        """The table's heading."""
        response = self.problem.response
        family = f"Quasi-{response.name}" if response.quasi else response.name.capitalize()
        return (
            f"{family} model {self.layout.description}, "
            f"{response.link_name} link, {plural(self.n, 'observation')}"
        )

    @property
    def n(self) -> int:
        """The number of rows."""
        return len(self.problem.y)

    @property
    def method(self) -> str:
        """How the estimates and intervals are found."""
        return _method(self.names, self.profiled_coefficients, self.problem.response.quasi)

    def method_for(self, null: Restriction) -> str:
        """Say how the estimates and intervals of a hypothesis's left-hand sides are found."""
        return _method(null.labels, self.profiled(null.rows), self.problem.response.quasi)

    @cached_property
    def profiled_coefficients(self) -> Any:
        """Whether each coefficient's test and interval are the likelihood ratio's."""
        return self.profiled(np.eye(len(self.names)))

    def profiled(self, rows: Array) -> Any:
        """Say, for each of rows @ beta, whether the likelihood ratio takes the place of Wald."""
        dispersion = answer(lambda: self.dispersion)
        if self.kind != "auto" or isinstance(dispersion, Unanswered):
            return np.full(len(rows), self.kind == "likelihood-ratio")
        found = strays(self.problem, self.peak, rows, dispersion)
        if self.problem.response.link.bounded:
            found[found] = [self._stays_inside(row) for row in rows[found]]
        return found

    @property
    def parameter_count(self) -> int:
        """The number of coefficients, and one more for a gamma's shape."""
        return len(self.names) + self.problem.response.has_shape

    @cached_property
    def peak(self) -> Peak:
        """The maximum of the likelihood."""
        self.squares.require_full_rank()
        return self._maximum(self.problem)

    @cached_property
    def estimate(self) -> Array:
        """The maximum likelihood estimates."""
        return self.problem.coefficients(self.peak.centre)

    @cached_property
    def pearson(self) -> float:
        """Pearson's statistic."""
        scores, weights = self._slopes
        return float(np.square(scores[weights > 0] / np.sqrt(weights[weights > 0])).sum())

    @property
    def dispersion(self) -> float:
        """1, or the estimated factor in the variance: for a gamma response, 1 / shape."""
        if not self.problem.response.dispersed:
            return 1.0
        if not self.df_residual or self.pearson < 1e-24 * self.n:
            raise NoAnswerError(
                "The model fits the response exactly, so the dispersion cannot be estimated and "
                "the tests are undefined."
            )
        return self.pearson / self.df_residual

    @cached_property
    def sampling(self) -> Spread:
        """The estimates plus their error in a large sample, from the expected information."""
        factor = self.dispersion**0.5 * self.problem.basis @ self.peak.factor
        df = self.df_residual if self.problem.response.dispersed else None
        return Spread(self.estimate, factor, df)

    @cached_property
    def rows(self) -> Rows:
        """The fit at each row. A binomial's fitted values and residuals are proportions."""
        problem, response = self.problem, self.problem.response
        eta, weights = problem.eta(self.peak.centre), self._slopes[1]
        fitted, data = response.link.mean(eta), (problem.y, problem.trials)
        residuals = problem.y / problem.trials - fitted
        squares = 2 * (response.saturated(*data) - response.kernel(eta, *data))
        scaled = np.copysign(np.sqrt(squares.clip(0)), residuals)
        leverage = weights * np.square(self.peak.factor.T @ problem.z).sum(axis=0)
        return Rows(self.labels, fitted, residuals, scaled, leverage)

    @property
    def observed(self) -> tuple[Any, ...]:
        """The response, the trials, and whether the likelihood is a density."""
        return self.problem.y, self.problem.trials, self.problem.response.has_shape

    def deviance(self, null: Restriction | None = None) -> float:
        """Return the deviance, under a hypothesis if one is given."""
        problem, peak = self.problem, self.peak
        kernel = peak.kernel if null is None else greatest(problem.given(null, peak))
        saturated = np.sum(problem.response.saturated(problem.y, problem.trials))
        return max(2 * float(saturated - kernel), 0)

    def log_likelihood(self) -> float:
        """Return the greatest log-likelihood, over a gamma's shape too."""
        self.require_distribution("likelihood, AIC or BIC. Use .test() or .terms()")
        problem, kernel = self.problem, self.peak.kernel
        if problem.response.has_shape:
            _, loss = self.dispersion, -kernel / self.n  # or say that the fit is exact
            shape = 0.5 / loss
            if loss > 1e-7:  # log(shape) - digamma(shape) lies between 1 / (2 shape) and 1 / shape
                shape = solve(lambda v: loss - np.log(v) + special.digamma(v), shape, 2 * shape)
            kernel = GammaResponse.with_shape(kernel, shape, self.n)
        return float(kernel + problem.response.constant(problem.y, problem.trials))

    def shortcuts(self) -> Shortcuts:
        """Return whole columns of the usual table, where they have a formula."""
        found = super().shortcuts()
        if any(self.profiled_coefficients):
            return {key: found[key] for key in ("estimate", "se")}
        return found

    def pivot(self, row: Array) -> Pivot:
        """Return the p-values of every value of row @ beta."""
        return self.profile(row) if self.profiled(row[None])[0] else super().pivot(row)

    def profile(self, row: Array) -> Pivot:
        """Return the likelihood ratio's p-values of every value of row @ beta."""
        law = self.sampling.of(row[None])

        def z(value: float) -> float:
            root = self._signed_root(Restriction(self.names, row[None], np.array([value])))
            return float(np.copysign(special.ndtri(law.below(-abs(root))).clip(-40), root))

        # Near separation the standard error is vast, and would start the search far too far out.
        stride = self.problem.unit * float(np.linalg.norm(row @ self.problem.basis))
        return Signed(z, law.centre[0], min(law.scales[0], stride))

    def test_of(self, null: Restriction, alternative: str) -> Test:
        """Test one equation as its interval would, and several by the fall in deviance."""
        if len(null) > 1:
            return self.deviance_test(self.deviance(null) - self.deviance(), len(null))
        law = self.sampling.of(null.rows)
        if not self.profiled(null.rows)[0]:
            test = self.wald_test(law.about(law.centre - null.values), alternative)
            return replace(test, name="Wald test")
        root = self._signed_root(null)
        pvalue = Hypothesis(0, alternative).pvalue(law.below(root), law.below(-root))
        return Test("likelihood-ratio test", "signed root", root, pvalue, law.df)

    def deviance_test(self, fall: float, count: int) -> Test:
        """Refer a fall in deviance to chi-squared, or to F if the dispersion is estimated."""
        fall, name, df = max(fall, 0), "likelihood-ratio test", self.df_residual
        if not self.problem.response.dispersed:
            return Test(name, "χ²", fall, float(special.chdtrc(count, fall)), count)
        ratio = fall / count / self.dispersion
        return Test(name, "F", ratio, float(special.fdtrc(count, df, ratio)), (count, df))

    def holds(self, smaller: Self) -> bool:
        """Say whether another model's columns, and the change of offset, lie in this one's span."""
        ours, theirs, _ = self.problem, smaller.problem, self.peak
        if ours.response.link is not theirs.response.link or type(ours.response) is not type(
            theirs.response
        ):
            return False
        columns = np.vstack([theirs.z, (theirs.offset - ours.offset) / ours.unit])
        inside = (columns * ours.trials) @ ours.z.T @ ours.z / ours.trials.sum()
        return bool(np.abs(columns - inside).max() < 1e-5)

    def test_against(self, smaller: Self) -> Test:
        """Return the likelihood-ratio test of a model within this one."""
        count = len(self.names) - len(smaller.names)
        return self.deviance_test(smaller.deviance() - self.deviance(), count)

    def simulator(self, truth: Restriction) -> Callable[[np.random.Generator], Array]:
        """Return a function that draws a new response."""
        self.require_distribution("way to simulate new data")
        problem = self.problem.given(truth)
        mean = problem.response.link.mean(problem.eta(self._maximum(problem).centre))
        law = problem.response.law(mean, problem.trials, 1 / self.dispersion)
        return lambda rng: np.asarray(law.rvs(rng=rng), dtype=float)

    def require_distribution(self, lacked: str) -> None:
        """Refuse what a quasi family cannot give."""
        if self.problem.response.quasi:
            raise NoAnswerError(f"A quasi family has no distribution, and so no {lacked}.")

    def notes(self) -> list[str]:
        """Give the deviance, and any estimate of the dispersion."""
        words = f"Deviance {figure(self.deviance(), 4)} on {self.df_residual} df."
        if self.problem.response.dispersed:
            words += f" Dispersion {figure(self.dispersion, 4)}."
        return [words]

    def cautions(self) -> list[str]:
        """Warn of overdispersion."""
        response, df = self.problem.response, self.df_residual
        binary = response.name == "binomial" and self.problem.trials.max() == 1
        if response.dispersed or binary or not df:
            return []
        pearson = answer(lambda: self.pearson)
        if isinstance(pearson, Unanswered) or pearson <= max(1.5 * df, special.chdtri(df, 0.001)):
            return []
        return [
            f"The counts vary {pearson / df:.3g} times as much as the model allows, so both "
            "schools' intervals are too narrow, and their tests too sure. Unless a term is "
            f'missing, use family="quasi{response.name.lower()}".'
        ]

    @cached_property
    def _slopes(self) -> tuple[Array, Array]:
        problem = self.problem
        return problem.response.slopes(problem.eta(self.peak.centre), problem.y, problem.trials)

    def _maximum(self, problem: Problem) -> Peak:
        return maximise(problem, None, once(lambda: require_overlap(problem, self.layout)))

    def _stays_inside(self, row: Array) -> bool:
        """Say whether a profile reaches 0 and its usual limits with every mean still valid."""
        profile = self.profile(row)
        found = answer(lambda: (profile.pvalues(0), profile.limits(0.025, 0.025)))
        return not isinstance(found, Unanswered)

    def _signed_root(self, null: Restriction) -> float:
        fall = 2 * (self.peak.kernel - greatest(self.problem.given(null, self.peak)))
        sign = null.rows[0] @ self.estimate - null.values[0]
        return float(np.copysign((max(fall, 0) / self.dispersion) ** 0.5, sign))


def _method(labels: tuple[str, ...], profiled: Any, quasi: bool) -> str:
    estimate = "quasi-likelihood" if quasi else "maximum likelihood"
    others = [label for label, chosen in zip(labels, profiled, strict=True) if chosen]
    if len(others) == len(labels):
        return f"{estimate}, likelihood-ratio interval"
    exceptions = f"; likelihood-ratio for {listed(others)}" if others else ""
    return f"{estimate}, Wald interval{exceptions}"
