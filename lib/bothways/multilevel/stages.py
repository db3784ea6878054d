"""The linear model whose prior is built in stages, with given ratios between their variances.

Each stage says that beta_k - X_(k+1) beta_(k+1) is 0 plus an error. Written as extra rows of data,
the stages make one least-squares problem in all the betas together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from bothways import inputs
from bothways.arrays import Array, frozen
from bothways.distributions import NormalGamma
from bothways.errors import ImproperError, InputError, NoAnswerError
from bothways.inputs.numbers import as_floats
from bothways.lazy import cached_property
from bothways.linear.belief import Coefficients
from bothways.priors import normal_update
from bothways.results import (
    Analysis,
    Bayesian,
    BayesianSet,
    Comparison,
    Frequentist,
    FrequentistSet,
    IntervalKind,
    Prediction,
    Settings,
)
from bothways.testing.pivots import Exact

MOST_COEFFICIENTS = 2000
_METHOD = "generalised least squares, with best linear unbiased predictors"


def staged(
    y: Any,
    designs: Sequence[Any],
    weights: Sequence[Any],
    *,
    prior: NormalGamma | None = None,
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
) -> "StagedFit":
    """Fit y ~ N(X_1 beta_1, I / phi), with beta_k ~ N(X_(k+1) beta_(k+1), C_k^-1 / phi).

    `designs` is [X_1, ..., X_K] and `weights` is [C_1, ..., C_(K-1)], each a matrix, its diagonal
    or one number. `prior` is a `NormalGamma` for (beta_K, phi). By default it is the reference
    prior, and then the schools agree. Results are named "beta1[0]" and so on, and `.predict(row)`
    takes a new row of X_1. There may be up to 2,000 coefficients.

    >>> groups = [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> result = staged([1, 3, 7, 9], designs=[groups, [1, 1]], weights=[2])
    >>> result.bayesian.estimate.round(6).to_dict()
    {'beta1[0]': 3.5, 'beta1[1]': 6.5, 'beta2[0]': 5.0}
    """
    for name, value in ("designs", designs), ("weights", weights):
        inputs.instance(value, name, list | tuple, "a list, with one entry for each stage")
    if len(weights) != len(designs) - 1:
        raise InputError(
            f"There are {len(designs)} designs and {len(weights)} weights, but every design after "
            "the first needs one weight."
        )
    y = inputs.vector(y, "y", inputs.SQUARABLE)
    matrices: list[Array] = []
    for k, design in enumerate(designs):
        matrices.append(_design(design, k, matrices[-1].shape[1] if matrices else len(y)))
    sizes = [matrix.shape[1] for matrix in matrices]
    if sum(sizes) > MOST_COEFFICIENTS:
        raise InputError(
            f"There are {sum(sizes)} coefficients, and the limit is {MOST_COEFFICIENTS}. For many "
            "groups, use bw.hierarchical with ratio=."
        )
    # A row for each equation, a column for each coefficient, and y in the last column.
    starts, width = np.cumsum([0, *sizes]), sum(sizes) + 1
    data = np.linalg.qr(np.column_stack([matrices[0], y]), mode="r")
    blocks, log_roots = [np.insert(data, [sizes[0]] * sum(sizes[1:]), 0, axis=1)], 0.0
    for k, weight in enumerate(weights):
        root, block = _root(weight, f"weights[{k}]", sizes[k]), np.zeros((sizes[k], width))
        block[:, starts[k] : starts[k + 2]] = np.hstack([root, -root @ matrices[k + 1]])
        blocks.append(block)
        log_roots += np.log(np.diag(root)).sum()
    settings = Settings.read(level, interval, None, "two-sided", prior, None)
    return StagedFit(
        Staged(settings, frozen(np.vstack(blocks)), len(y), sizes, log_roots).checked()
    )


class StagedFit(Comparison):
    """A comparison that also knows the evidence for its model."""

    _analysis: "Staged"

    @property
    def log_evidence(self) -> float:
        """The log of p(y). Its difference between two models is their log Bayes factor."""
        return self._analysis.log_evidence()


@dataclass
class Staged(Analysis):
    """The stacked `rows`, and the sum of the log-determinants of the weights' roots."""

    rows: Array
    n: int
    sizes: list[int]
    log_roots: float

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Every stage's coefficients."""
        return tuple(f"beta{k}[{j}]" for k, size in enumerate(self.sizes, 1) for j in range(size))

    @property
    def title(self) -> str:
        """The table's heading."""
        return f"Linear model in {len(self.sizes)} stages: {self.n} observations"

    def checked(self) -> Self:
        """Refuse a prior that is not for the last stage's coefficients."""
        prior, size = self.settings.prior, self.sizes[-1]
        fits = isinstance(prior, NormalGamma) and prior.proper and prior.dimension == size + 1
        if prior is not None and not fits:
            raise InputError(
                f"prior is {prior!r}, but it must be a proper NormalGamma whose mean has {size} "
                "entries, one for each column of the last design."
            )
        return self

    @cached_property
    def reference(self) -> Coefficients:
        """The reference posterior, whose marginals are also the frequentist's pivots."""
        return self._solved(self.rows, (self.n - self.sizes[-1]) / 2, 0)

    @cached_property
    def posterior(self) -> Coefficients:
        """The posterior of all the coefficients, in the order of `names`, and phi."""
        if (prior := self.settings.prior) is None:
            return self.reference
        top = np.zeros((self.sizes[-1], self.rows.shape[1]))
        top[:, -1 - len(top) : -1], top[:, -1] = prior.root, prior.root @ np.ravel(prior.location)
        return self._solved(np.vstack([self.rows, top]), prior.alpha + self.n / 2, prior.rate)

    def frequentist(self) -> FrequentistSet:
        """Return estimates of the last stage's coefficients, and predictors of the others."""
        laws = self.reference
        return FrequentistSet(
            self.settings,
            self.names,
            lambda name: _pivotal(self.settings, laws[name]),
            _METHOD,
            _no_test,
        )

    def bayesian(self) -> BayesianSet:
        """Return the normal-gamma posterior and its marginals."""
        laws, prior = self.posterior, self._prior

        def one(name: str) -> Bayesian:
            return Bayesian(self.settings, laws[name], prior)

        return BayesianSet(
            self.settings, self.names, one, self.posterior, prior, (_no_test, _no_test)
        )

    def log_evidence(self) -> float:
        """Return log p(y), the ratio of the prior's and the posterior's normalising constants."""
        if (prior := self.settings.prior) is None:
            raise ImproperError("The evidence needs a proper prior=.")
        constants = normal_update.log_constant(prior) - normal_update.log_constant(self.posterior)
        return float(self.log_roots + constants - self.n / 2 * np.log(2 * np.pi))

    def predict(self, row: Any) -> Prediction:
        """Predict the observation at a new row of the first design."""
        row = inputs.vector(row, "row")
        if len(row) != self.sizes[0]:
            raise InputError(
                f"row has {len(row)} entries, but designs[0] has {self.sizes[0]} columns."
            )
        row = np.pad(row, (0, sum(self.sizes[1:])))

        def law(belief: NormalGamma) -> Any:
            return normal_update.predictive(belief, row)

        return Prediction(
            self.settings,
            "A further observation",
            "observation",
            lambda settings: _pivotal(settings, law(self.reference)),
            lambda: law(self.posterior),
            self._prior,
        )

    @property
    def _prior(self) -> tuple[Any, str]:
        prior = self.settings.prior
        return prior, "reference in the last stage" if prior is None else repr(prior)

    def _solved(self, rows: Array, shape: float, rate: float) -> Coefficients:
        # Taking the heaviest rows first keeps the digits of a stage whose weight is tiny.
        rows = rows[np.argsort(-np.abs(rows[:, :-1]).max(axis=1), kind="stable")]
        triangle: Any = np.linalg.qr(np.vstack([rows, np.zeros((rows.shape[1],) * 2)]), mode="r")
        root, lengths = triangle[:-1, :-1], np.linalg.norm(rows, axis=0)
        lost = np.abs(np.diag(triangle)) <= 1e-13 * lengths
        if lost[:-1].any():
            name = self.names[lost.argmax()]
            raise NoAnswerError(f"The data do not determine {name}. Give a proper prior=.")
        if shape <= 0 or (lost[-1] and not rate):
            raise NoAnswerError("The model fits exactly, so the variance cannot be estimated.")
        mean = np.linalg.solve(root, triangle[:-1, -1])
        return Coefficients.from_root(
            self.names, mean, root, shape, rate + triangle[-1, -1] ** 2 / 2
        )


def _pivotal(settings: Settings, law: Any) -> Frequentist:
    return Frequentist(
        settings, float(law.location), _METHOD, lambda: law.scale, lambda: Exact(law, law)
    )


def _no_test() -> Any:
    raise NoAnswerError("Compare two staged models by their log_evidence.")


def _design(value: Any, k: int, rows: int) -> Array:
    matrix = np.asarray(inputs.numbers(value, f"designs[{k}]"))
    if matrix.ndim not in (1, 2) or len(matrix) != rows or not matrix.size:
        each = f"column of designs[{k - 1}]" if k else "observation"
        raise InputError(
            f"designs[{k}] has shape {matrix.shape}, but needs {rows} rows, one for each {each}."
        )
    return matrix.reshape(rows, -1)


def _root(weight: Any, name: str, size: int) -> Array:
    """Return the upper-triangular R for which R'R is the weight."""
    if as_floats(weight, name).ndim < 2:
        diagonal = inputs.numbers(weight, name, inputs.POSITIVE)
        weight = np.diag(diagonal) if np.ndim(diagonal) else diagonal * np.eye(size)
    return inputs.cholesky_root(inputs.symmetric_matrix(weight, name, size), name).T
