"""One-way analysis of variance: the linear model with a mean for each group."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from bothways import inputs
from bothways.analyses.scalar import plural
from bothways.arrays import Array
from bothways.errors import InputError
from bothways.inputs.numbers import shown
from bothways.linear import design as d
from bothways.linear.lm import LinearModel, rows_of
from bothways.linear.model import Rows, settings_of
from bothways.linear.normal import NormalLinear
from bothways.linear.restriction import Restriction
from bothways.linear.squares import Squares
from bothways.results import IntervalKind
from bothways.testing.hypothesis import Alternative, Test


def anova(
    y: Any,
    group: Any,
    *,
    null: Any = None,
    alternative: Alternative = "two-sided",
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
    prior: Any = None,
    test_prior: Any = None,
    nan_policy: inputs.NanPolicy = "raise",
) -> LinearModel:
    """Estimate the means of normal groups with one variance, and test that they are equal.

    `group` holds each observation's label. The coefficients are the groups' means, named by those
    labels, and the result is otherwise that of `lm`: `.test("a = b")` compares two groups,
    `.terms()` gives the sums of squares, and `.predict("a")` is about a further observation.

    The frequentist `statistic` and `pvalue` are those of the F test. A `NormalGamma` prior for a
    single mean is taken to hold for each group independently, given the precision.

    >>> result = anova([1, 3, 2, 5, 4, 6], ["a", "a", "a", "b", "b", "b"])
    >>> result.frequentist.test
    F test: F = 13.5 on 1 and 4 df, p = 0.02131
    >>> result.test("b - a").bayesian.interval
    [0.733042, 5.26696]
    """
    values, codes, names, labels = _read(y, group, nan_policy)
    layout = _layout_of(names)
    settings = settings_of(layout, level, interval, null, alternative, prior, test_prior)

    # The columns of X are orthogonal, so its factorisation is a matter of counts and means.
    counts, size = np.bincount(codes), len(names)
    origin, triangle = np.zeros(size + 1), np.zeros((size + 1, size + 1))
    origin[-1], roots = values[0], np.sqrt(counts)
    with np.errstate(all="ignore"):
        gaps = values - values[0]
        means = np.bincount(codes, gaps) / counts
        gaps -= means.take(codes)
        rounding = np.bincount(codes, gaps) / counts  # what the first pass left in each mean
        left = max(np.einsum("i,i", gaps, gaps) - counts.dot(rounding**2), 0)
        np.fill_diagonal(triangle[:-1], roots)
        triangle[:-1, -1], triangle[-1, -1] = (means + rounding) * roots, left**0.5
    squares = Squares(layout, len(values), origin, triangle)

    def predictors() -> tuple[Array, Any]:
        return np.eye(size)[codes], labels

    def rows() -> Rows:
        return rows_of(labels, values, None, gaps - rounding[codes], 1 / counts[codes])

    model = OneWay(settings, layout, squares, (values, None, rows), predictors=predictors)
    return LinearModel(model.checked())


@dataclass
class OneWay(NormalLinear):
    """A normal linear model in which the question is whether the coefficients differ."""

    tests_each = False
    method = "group means, t interval with the pooled variance"

    @property
    def title(self) -> str:
        """The table's heading."""
        return f"Means of {len(self.names)} groups, {plural(self.n, 'observation')}"

    def test(self) -> Test:
        """Return the F test, also for two groups, unless the alternative is one-sided."""
        hypothesis = self.settings.hypothesis
        if hypothesis.alternative != "two-sided":
            return super().test()
        null: Restriction = hypothesis.null
        return self.f_test(self.gap(null).distance(), len(null))


class GroupLayout(d.Layout):
    """An indicator for each group."""

    def read(self, y: Any, x: Any, extras: d.Extras, nan_policy: inputs.NanPolicy) -> d.Design:
        """Read further observations and their groups."""
        if extras["weights"][0] is not None:
            raise InputError('anova takes no weights. Use bw.lm("y ~ 0 + group", ...).')
        values, codes, names, labels = _read(y, x, nan_policy)
        return d.Design(self, self._indicators(names)[codes], values, {}, labels)

    def new_rows(self, new: Any, extras: d.Extras, checked: bool = True) -> d.NewRows:
        """Read one group's label, or a list of them."""
        single = np.ndim(new) == 0
        groups = [new] if single else new
        _, codes, names = inputs.grouped({"new": (np.zeros(len(groups)), inputs.REAL)}, groups)
        return d.NewRows.of(self._indicators(names)[codes], d.labels_of(new), single, extras)

    def _indicators(self, names: tuple[str, ...]) -> Array:
        for name in names:
            inputs.choice(name, "A group's label", self.names)
        return Restriction.on(self.names, [self.names.index(name) for name in names]).rows


def _read(y: Any, group: Any, nan_policy: inputs.NanPolicy) -> tuple[Array, Any, Any, Any]:
    """Return the complete observations, their groups' numbers and names, and their row labels."""
    if isinstance(y, list | tuple) and y and np.ndim(y[0]):
        raise InputError(
            "y is a list of samples, but it must be one column. Join them, and give each "
            "observation its label in group."
        )
    if np.ndim(y) == 0:
        raise InputError(
            f"y is {shown(y)}, but it must be a column of numbers. For a formula, use bw.lm and "
            "the result's .terms()."
        )
    numbers = {"row": (np.arange(len(y)), inputs.REAL)} if inputs.omits(nan_policy) else {}
    (values, *rows), codes, names = inputs.grouped(
        {"y": (y, inputs.REAL), **numbers}, group, nan_policy
    )
    labels = d.kept_labels(d.labels_of(y), rows[0].astype(int) if len(values) < len(y) else None)
    return values.copy(), codes, names, labels


@lru_cache(maxsize=16)
def _layout_of(names: tuple[str, ...]) -> GroupLayout:
    d.require_few_columns(len(names), "group")
    if len(names) < 2:
        raise InputError(f"group has only the label {names[0]!r}. For one group, use bw.mean.")
    factor = frozenset(["group"])
    terms = (d.Term("group", tuple(range(len(names))), factor, factor),)
    return GroupLayout("y ~ 0 + group", names, terms, False, len(names))
