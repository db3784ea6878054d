"""Counts in categories: goodness of fit, and the independence of two classifications."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from bothways import inputs
from bothways.analyses.cells import STATISTICS, Cells, Statistic
from bothways.analyses.null_models import Fitted, Given, Independent
from bothways.arrays import Array, Seed
from bothways.errors import InputError
from bothways.results import Comparison, IntervalKind, Settings

Names = tuple[str, ...]

_MOST_CELLS = 100_000


def goodness_of_fit(
    observed: Any,
    probabilities: Any = None,
    *,
    parameters: Mapping[str, Any] | None = None,
    parameter_prior: Any = None,
    statistic: Statistic = "pearson",
    simulate: int = 0,
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
    prior: Any = None,
    test_prior: Any = None,
    rng: Seed = None,
) -> Comparison:
    """Test both ways whether counts come from cells with these `probabilities` (by default, equal).

    The statistic is the sum of (O - E)^2 / E, or with `statistic="likelihood-ratio"` twice the sum
    of O log(O / E). It is referred to chi-squared, or to `simulate` tables drawn under H0, which
    is safer when expected counts are small. The Bayes factor sets H0 against a `Dirichlet`
    `test_prior` on the cells, by default uniform. Each cell's probability is also estimated, by
    default under Jeffreys' Dirichlet(1/2).

    `probabilities` can be a function of unknown `parameters`, given by their bounds as in a
    `Model`. They are estimated from the counts, and each costs a degree of freedom. The Bayes
    factor then needs a proper `parameter_prior`. Counts and probabilities with labels (dicts or
    Series) are matched by them. The result's `.predict(trials, cell=...)` is about one cell.

    >>> peas = goodness_of_fit([315, 108, 101, 32], np.array([9, 3, 3, 1]) / 16)
    >>> round(peas.frequentist.pvalue, 4), round(1 / peas.bayesian.bf10)
    (0.9254, 3246)
    """
    labels, values = _labelled(observed)
    counts = _counts(inputs.vector(values, "observed", inputs.COUNT), "observed")
    null: Any
    if callable(probabilities):
        if parameters is None:
            raise InputError('probabilities is a function, so give parameters={"name": bounds}.')
        null = Fitted.of(probabilities, parameters, parameter_prior, len(counts))
    elif parameters is not None or parameter_prior is not None:
        given = "parameter_prior" if parameters is None else "parameters"
        raise InputError(f"{given} is given, so probabilities must be a function of parameters.")
    else:
        null = Given(_matched(probabilities, labels, len(counts)))
    names = _distinct(labels) if labels else _numbered(len(counts))
    settings = Settings.read(level, interval, null, "two-sided", prior, test_prior)
    return _compare(settings, counts, names, statistic, simulate, rng)


def independence(
    table: Any,
    *,
    statistic: Statistic = "pearson",
    simulate: int = 0,
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
    prior: Any = None,
    test_prior: Any = None,
    rng: Seed = None,
) -> Comparison:
    """Test both ways whether the rows and columns of a table of counts are independent.

    Give a matrix, or a DataFrame such as `pandas.crosstab` makes, without totals. There is no
    continuity correction, and simulated tables keep both margins. The priors are `Dirichlet`s over
    the cells, row by row. Under H0 each margin has the distribution that the test prior gives it,
    so that only the association counts as evidence. The rest is as for `goodness_of_fit`.

    >>> result = independence([[30, 10], [15, 25]])
    >>> round(result.frequentist.statistic, 3), round(result.bayesian.bf10, 1)
    (11.429, 56.0)
    """
    counts = inputs.numbers(table, "table", inputs.COUNT)
    if counts.ndim != 2 or min(counts.shape) < 2:
        raise InputError(f"table has shape {counts.shape}, but it needs two rows and two columns.")
    rows = _axis_labels(getattr(table, "index", None), len(counts), "row")
    columns = _axis_labels(getattr(table, "columns", None), counts.shape[1], "column")
    for labels, totals in (rows, counts.sum(axis=1)), (columns, counts.sum(axis=0)):
        if not totals.all():
            raise InputError(f"table has no counts in {labels[totals.argmin()]}. Leave that out.")
    with_totals = [(side[:-1].sum(axis=0) == side[-1]).all() for side in (counts, counts.T)]
    if all(with_totals) and min(counts.shape) > 2:
        raise InputError("table's last row and column are the totals of the rest. Leave them out.")
    names = _distinct([f"{row}, {column}" for row in rows for column in columns])
    null = Independent(*counts.shape)
    settings = Settings.read(level, interval, null, "two-sided", prior, test_prior)
    return _compare(settings, _counts(counts.ravel(), "table"), names, statistic, simulate, rng)


def _compare(
    settings: Settings, counts: Array, names: Names, statistic: str, simulate: int, rng: Seed
) -> Comparison:
    inputs.choice(statistic, "statistic", STATISTICS)
    repeats = inputs.whole(simulate, "simulate", 0, 1e7)
    seed = inputs.seed(rng) if repeats or rng is not None else None
    return Comparison(Cells(settings, counts, names, statistic, repeats, seed).checked())


def _distinct(labels: list[str]) -> Names:
    if len(set(labels)) < len(labels):
        raise InputError("Two cells have the same label. Add their counts together.")
    return tuple(labels)


@lru_cache(maxsize=8)
def _numbered(cells: int) -> Names:
    return tuple(f"cell {i + 1}" for i in range(cells))


def _counts(counts: Array, name: str) -> Array:
    if not 2 <= len(counts) <= _MOST_CELLS or not np.count_nonzero(counts):
        raise InputError(
            f"{name} has {len(counts):,} cells and a total of {counts.sum():.0f}, but it needs "
            f"from 2 to {_MOST_CELLS:,} cells and some counts."
        )
    return counts.copy()


def _labelled(values: Any) -> tuple[list[str], Any]:
    """Split a dict or a Series into labels and values. Mere row numbers are not labels."""
    items: Callable[[], Any] | None = getattr(values, "items", None)
    if items is None or np.ndim(values) > 1 or type(getattr(values, "index", 0)).__name__ == _ROWS:
        return [], values
    pairs = list(items())
    return [str(label) for label, _ in pairs], [value for _, value in pairs]


_ROWS = "RangeIndex"


def _matched(probabilities: Any, labels: list[str], cells: int) -> Array:
    if probabilities is None:
        return np.full(cells, 1 / cells)
    theirs, values = _labelled(probabilities)
    checked = inputs.probabilities(values, "probabilities")
    if labels and theirs and sorted(labels) != sorted(theirs):
        raise InputError(
            f"observed and probabilities differ in the labels {sorted({*labels} ^ {*theirs})}. "
            "List every cell in both, with 0 for an empty one."
        )
    if checked.shape != (cells,):
        raise InputError(f"There are {cells} counts and {checked.size} probabilities.")
    if np.count_nonzero(checked) < cells:
        raise InputError("probabilities holds a 0, but every cell must be possible under H0.")
    if not (labels and theirs):
        return checked
    by_label = dict(zip(theirs, checked, strict=True))
    return np.array([by_label[label] for label in labels])


def _axis_labels(given: Any, count: int, word: str) -> list[str]:
    if given is None or callable(given) or type(given).__name__ == _ROWS:
        return [f"{word} {i + 1}" for i in range(count)]
    return [str(label) for label in given]
