"""Priors for the coefficients of a generalised linear model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from bothways import inputs
from bothways.arrays import Array, Real
from bothways.distributions import Distribution, Flat, MultivariateNormal, Normal
from bothways.errors import InputError, NoAnswerError
from bothways.lazy import cached_property
from bothways.linear.problem import Penalty, Problem
from bothways.linear.restriction import Restriction
from bothways.linear.spread import Spread
from bothways.linear.squares import Squares
from bothways.linear.triangles import inverse_of
from bothways.linear.validity import valid_draws
from bothways.numerics.special import log_sum_exp

SHAPE = "gamma_shape"
_DRAWS = 100_000


@dataclass(frozen=True, repr=False)
class WeakPrior:
    """The default prior for the coefficients of `glm`.

    One sd of each predictor changes the log odds, or the log mean, by Normal(0, sd=`scale`).

    Other links are converted by their slope at a typical mean. An interaction or a power is
    standardised after its lower terms are regressed out, so no predictor's origin matters. At the
    predictors' means, the sd is 5 whatever the scale. It is centred on the response's own mean, or
    for the logit, probit and cloglog links on even odds.

    >>> WeakPrior()
    weak, Normal(0, sd 2.5) for each sd of a predictor
    """

    scale: float = 2.5
    proper = True

    def __post_init__(self) -> None:
        inputs.number(self.scale, "scale", inputs.between(1e-6, 1e6))

    def widened(self, factor: float) -> "WeakPrior":
        """Return the prior `factor` times as wide."""
        return WeakPrior(self.scale * factor)

    def __repr__(self) -> str:
        return f"weak, Normal(0, sd {self.scale:.4g}) for each sd of a predictor"


def read_prior(prior: Any, names: tuple[str, ...], has_shape: bool, argument: str) -> Any:
    """Refuse a prior that does not suit the model. A dict is copied."""
    if isinstance(prior, Mapping):
        for name, law in prior.items():
            inputs.choice(name, f"A name in {argument}", [*names, *[SHAPE] * has_shape])
            if not isinstance(law, Distribution) or law.discrete or law.shape:
                raise InputError(f"{argument}[{name!r}] is {law!r}; give one continuous law.")
        if SHAPE in prior and (prior[SHAPE].support()[0] < 0 or not prior[SHAPE].proper):
            raise InputError(f"{argument}[{SHAPE!r}] must be proper, and on the positive numbers.")
        return dict(prior)
    joint = isinstance(prior, MultivariateNormal) and prior.dimension == len(names)
    if joint or isinstance(prior, WeakPrior) or (isinstance(prior, str) and prior == "flat"):
        return prior
    raise InputError(
        f'{argument} is {prior!r}, but it must be a WeakPrior, "flat", a dict of distributions by '
        f"name, or a MultivariateNormal for {', '.join(names)}."
    )


@dataclass(frozen=True)
class Prior:
    """The entries of matrix @ beta are independent, with these `laws`. The matrix is triangular.

    A gamma response's coefficient of variation is exponential with mean 1, unless `shape` is given.
    """

    matrix: Array
    laws: list[Any]
    shape: Distribution | None

    @classmethod
    def of(cls, given: Any, problem: Problem, squares: Squares) -> "Prior":
        """Write any accepted prior in this form."""
        names = squares.layout.names
        if isinstance(given, str):
            return cls(np.eye(len(names)), [Flat()] * len(names), None)
        if isinstance(given, MultivariateNormal):
            matrix = inverse_of(given.cholesky.T).T
            return cls(matrix, [Normal(mean=m, sd=1) for m in matrix @ given.location], None)
        named = given if isinstance(given, dict) else {}
        scale = (WeakPrior() if isinstance(given, dict) else given).scale * problem.unit
        matrix, constant = _standardiser(squares, problem.trials.sum()), squares.layout.constant
        laws = [Normal(mean=_typical_eta(problem), sd=5 * problem.unit)] * constant
        laws += [Normal(mean=0, sd=scale)] * (len(names) - constant)
        for j, name in enumerate(names):
            if name in named:
                matrix[j], laws[j] = np.arange(len(names)) == j, named[name]
        if not matrix.diagonal().all():
            squares.require_full_rank()
        return cls(matrix, laws, named.get(SHAPE))

    @property
    def proper(self) -> bool:
        """Whether the total probability is 1."""
        return all(law.proper for law in self.laws)

    @property
    def normal(self) -> bool:
        """Whether every part is normal or flat, so that the posterior has one smooth peak."""
        return all(isinstance(law, Normal) or law == Flat() for law in self.laws)

    def log_density(self, beta: Array) -> Array:
        """Return log p(beta) for each row."""
        parts = self.matrix @ beta.T
        logs = (_log_kernel(law, part) for law, part in zip(self.laws, parts, strict=True))
        return sum(logs, np.log(np.abs(self.matrix.diagonal())).sum())

    def log_shape_density(self, shape: Array) -> Real:
        """Return the log-density of a gamma response's shape."""
        if self.shape is not None:
            return self.shape.logpdf(shape)
        return -(shape**-0.5) - 1.5 * np.log(shape) - np.log(2)

    def penalty(self, problem: Problem, dispersion: float) -> Penalty:
        """Return the normal approximation, on the scale of the log-likelihood's kernel."""
        centre, sd = self._summary
        rows, target = self.matrix @ problem.basis, centre - self.matrix @ problem.origin
        return Penalty(dispersion**0.5 * rows / sd[:, None], dispersion**0.5 * target / sd)

    def marginal(self, row: Array) -> Distribution | None:
        """Return the prior of row @ beta, if it has a closed form."""
        (weights,), used = self._in_parts(row[None])
        if len(used) == 1 and weights[used[0]] == 1:
            return self.laws[used[0]] if self.laws[used[0]].proper else None
        spread = self._normal_spread(weights[None], used)
        return None if spread is None else spread.law(0)

    def log_density_of(self, null: Restriction, rng: np.random.Generator) -> float:
        """Return the log-density of A beta at c."""
        weights, used = self._in_parts(null.rows)
        if (spread := self._normal_spread(weights, used)) is not None:
            volume = np.log(spread.cholesky.diagonal() * (2 * np.pi) ** 0.5).sum()
            return float(-spread.distance(null.values) / 2 - volume)
        return float(log_sum_exp(self.draws_given(null, rng)[1]) - np.log(_DRAWS))

    def draws_given(
        self, null: Restriction | None, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """Return draws of beta that obey a hypothesis, and the logs of their weights.

        As many parts as there are equations are solved for, and their density is the weight.
        """
        parts = np.array([law.rvs(_DRAWS, rng=rng) for law in self.laws])
        logs = np.zeros(_DRAWS)
        if null is not None:
            weights = self._in_parts(null.rows)[0]
            solved = scipy.linalg.qr(weights * self._summary[1], pivoting=True)[2][: len(null)]
            parts[solved] = 0
            gaps = null.values[:, None] - weights @ parts
            parts[solved] = np.linalg.solve(weights[:, solved], gaps)
            logs += sum(self.laws[j].logpdf(parts[j]) for j in solved)
            logs -= np.linalg.slogdet(weights[:, solved])[1]
        return np.linalg.solve(self.matrix, parts).T, logs

    def log_share(
        self, problem: Problem, null: Restriction | None, side: Array | None, rng: Any
    ) -> float:
        """Return the log of the probability, given any `null`, that every mean is valid.

        With a vector `side`, it must also be that side @ (beta, 1) is positive.
        """
        link = problem.response.link
        if side is None and not link.bounded:
            return 0
        if side is not None and not link.bounded and (law := self.marginal(-side[:-1])):
            return float(np.log(law.cdf(side[-1])))
        beta, logs = self.draws_given(null, rng)
        weights = np.exp(logs - logs.max())
        kept = np.flatnonzero(weights if side is None else weights * (beta @ side[:-1] > -side[-1]))
        if link.bounded:
            gamma: Any = np.linalg.solve(problem.basis, (beta[kept] - problem.origin).T).T
            kept = kept[valid_draws(problem, gamma)]
        if len(kept) < 50:
            raise NoAnswerError(
                "The prior gives the hypothesis, with valid means, too little probability to "
                "measure. Use another prior, or a link with no bounds."
            )
        return float(np.log(weights[kept].sum() / weights.sum()))

    @cached_property
    def _summary(self) -> tuple[Array, Array]:
        """Each part's centre and spread."""
        found = [
            law.ppf(np.array([0.158655254, 0.5, 0.841344746]))
            if law.proper
            else [-np.inf, 0, np.inf]
            for law in self.laws
        ]
        low, centre, high = np.transpose(found)
        return centre, (high - low) / 2

    def _in_parts(self, rows: Array) -> tuple[Array, Any]:
        """Write rows @ beta as weights @ parts, and list the parts that have weight."""
        weights: Any = np.linalg.solve(self.matrix.T, rows.T).T
        return weights, np.flatnonzero(weights.any(axis=0))

    def _normal_spread(self, weights: Array, used: Any) -> Spread | None:
        if not all(isinstance(self.laws[j], Normal) for j in used):
            return None
        centre, sd = np.transpose([(self.laws[j].location, self.laws[j].scale) for j in used])
        return Spread(weights[:, used] @ centre, weights[:, used] * sd, None)


def _log_kernel(law: Any, x: Array) -> Real:
    """Return the log-density; for an improper law, up to a constant."""
    return law.logpdf(x) if law.proper else law.log_kernel(x)


def _typical_eta(problem: Problem) -> float:
    """Return the centre of the prior for eta, less the offset, at the predictors' means."""
    response, offset = problem.response, problem.offset
    eta = response.link.forward(np.float64(response.typical(problem.mean)))
    if response.link_name == "log" and response.name != "binomial":
        return float(eta - scipy.special.logsumexp(offset) + np.log(len(offset)))
    return float(eta - np.average(offset, weights=problem.trials))


def _standardiser(squares: Squares, total: float) -> Array:
    """Return S such that S beta are the coefficients of the standardised columns.

    The columns of the triangle have the inner products of those of X, so they stand in for them.
    """
    layout, columns = squares.layout, squares.triangle[:, :-1].copy()
    matrix, sizes = np.eye(len(layout.names)), np.ones(len(layout.names))
    lower, terms = list(range(layout.constant)), layout.terms[bool(layout.constant) :]
    for i, term in enumerate(terms):
        own = list(term.columns)
        below = lower + [j for t in terms[:i] if t.variables <= term.variables for j in t.columns]
        before = np.linalg.norm(columns[:, own], axis=0)
        lengths = np.linalg.norm(columns[:, below], axis=0).clip(1e-300)[:, None]
        slopes = np.linalg.lstsq(columns[:, below] / lengths.T, columns[:, own])[0] / lengths
        columns[:, own] -= columns[:, below] @ slopes
        matrix[np.ix_(below, own)] = slopes
        after = np.linalg.norm(columns[:, own], axis=0)
        sizes[own] = after * (after > 1e-13 * before) / total**0.5
    matrix[: layout.constant] += squares.origin[:-1]
    return matrix * sizes[:, None]
