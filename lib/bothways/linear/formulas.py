"""Designs from formulas such as "y ~ x * g". formulaic parses them and codes the factors."""

from dataclasses import dataclass
from difflib import get_close_matches
from math import prod
from typing import Any

import numpy as np

from bothways import inputs
from bothways.arrays import Array
from bothways.errors import InputError, LimitError
from bothways.inputs.numbers import require, shown
from bothways.lazy import cached_property
from bothways.linear import design as d
from bothways.linear.columns import as_numbers, names_in, read_column, require_known
from bothways.linear.parsing import Parsed, explained, parse
from bothways.linear.samples import Sample, require_row_by_row, samples_of

_MOST_ENTRIES = 1e9
_FUNCTIONS = {name: getattr(np, name) for name in ("sqrt", "log1p", "sin", "cos", "pi")}


@dataclass(frozen=True)
class FormulaLayout(d.Layout):
    """`levels` holds each factor's labels. `spec` is None if every term is a product of columns.

    `order` picks the columns of X from those made. `samples` are of the predictors and response.
    """

    parsed: Parsed
    levels: dict[str, Any]
    spec: Any
    order: Any
    samples: tuple[list[Sample], list[Sample]]

    def read(self, y: Any, x: Any, extras: d.Extras, nan_policy: inputs.NanPolicy) -> d.Design:
        """Read a further data frame, which is given first."""
        if x is not None:
            raise InputError("The model came from a formula, so give one data frame of new rows.")
        columns, found, labels = _observed(self.parsed, y, extras, nan_policy, self.levels)
        require_row_by_row(self.samples[1], lambda row: _computed_response(self.parsed, row))
        response = _response(self.parsed, columns, inputs.REAL)
        return d.Design(self, self._matrix(columns, len(response)), response, found, labels)

    def new_rows(self, new: Any, extras: d.Extras, checked: bool = True) -> d.NewRows:
        """Read values of the predictors. A dict of single values is one row."""
        new = d.as_row(new, self.parsed.variables(1))
        columns = _read(self.parsed, new, "new", self.parsed.variables(1), self.levels)
        names = names_in(new, "new")
        count = max((np.size(new[name]) for name in columns or names), default=1)
        for name, column in columns.items():
            if len(column) not in (1, count) or not count:
                raise InputError(f"{name} has {len(column)} entries; give 1, or {count or 'more'}.")
            require(as_numbers(column)[0], name, inputs.SQUARABLE)
            columns[name] = column.repeat(count // len(column))
        single = isinstance(new, dict) and not any(np.ndim(new[name]) for name in columns or names)
        x = self._matrix(columns, count)
        return d.NewRows.of(x, d.labels_of(new), single, _looked_up(extras, new))

    def _matrix(self, columns: dict[str, Any], count: int) -> Array:
        _ = self._row_by_row
        return _finite(self._made(columns, count)[:, self.order], self)

    @cached_property
    def _row_by_row(self) -> None:
        require_row_by_row(self.samples[0], lambda row: self._made(row, 1))

    def _made(self, columns: dict[str, Any], count: int) -> Array:
        if self.spec is None:
            return _products(self.parsed, columns, count)
        with explained(self.description):
            made = self.spec.get_model_matrix(_frame(columns, count), context=_FUNCTIONS)
        return np.asarray(made, dtype=float)[:, self.intercept :]


def from_formula(
    formula: str, data: Any, extras: d.Extras, nan_policy: inputs.NanPolicy, domain: inputs.Domain
) -> d.Design:
    """Build the response and the design matrix.

    >>> data = {"y": [1, 2, 4], "x": [0, 1, 2], "g": ["a", "b", "b"]}
    >>> from_formula("y ~ x * g", data, {}, "raise", inputs.REAL).layout.names
    ('Intercept', 'x', 'g[T.b]', 'x:g[T.b]')
    """
    parsed = parse(formula, tuple(k for k in names_in(data, "data") if isinstance(k, str)))
    columns, found, labels = _observed(parsed, data, extras, nan_policy, None)
    y = _response(parsed, columns, domain)
    levels = {k: v.categories for k, v in columns.items() if not isinstance(v, np.ndarray)}
    _require_small(parsed, levels, len(y))
    factors, spec = parsed.factors[1:], None
    if all(f in columns and f not in levels for term in factors for f in term):
        x = _products(parsed, columns, len(y))
        names, places = parsed.terms, [(j,) for j in range(len(factors))]
    else:
        with explained(formula):
            made = _materialised(parsed.tree.rhs, columns, len(y))
        spec, x = made.model_spec, np.asarray(made, dtype=float)[:, parsed.intercept :]
        names, places = spec.column_names, [tuple(spec.term_indices[t]) for t in parsed.tree.rhs]
    d.require_few_columns(len(names), "The formula")
    terms = tuple(
        d.Term(name, place, frozenset(term), frozenset().union(*term.values()))
        for name, place, term in zip(parsed.terms, places, factors, strict=True)
    )
    for term in (term for term in terms if not term.columns):
        raise InputError(f"{term.name} has only one level in these data. Leave it out.")
    samples = _samples(parsed, terms, columns, x, y)
    constant, order, terms = (
        (1, slice(None), terms) if parsed.intercept else d.constant_first(terms, x)
    )
    names = names if parsed.intercept else tuple(names[j] for j in np.arange(len(names))[order])
    shape = " ".join(formula.split()), names, terms, parsed.intercept, constant
    layout = FormulaLayout(*shape, parsed, levels, spec, order, samples)
    return d.Design(layout, _finite(x[:, order], layout), y, found, labels)


def read_design(
    first: Any,
    second: Any,
    extras: d.Extras,
    nan_policy: inputs.NanPolicy,
    intercept: bool,
    domain: inputs.Domain = inputs.REAL,
) -> d.Design:
    """Read a formula and a data frame, or a response and a matrix."""
    if not isinstance(first, str):
        return d.from_arrays(first, second, extras, nan_policy, intercept, domain)
    if intercept is not True:
        raise InputError('intercept= is for arrays. In a formula, write "y ~ 0 + x".')
    return from_formula(first, second, extras, nan_policy, domain)


def _read(parsed: Parsed, data: Any, argument: str, names: list[str], levels: Any) -> Any:
    """Return the columns named. Factors are held to their `levels`, if those are known."""
    available, columns = names_in(data, argument), {}
    labelled = parsed.wrapped if levels is None else levels
    for name in names:
        if name not in available:
            like = get_close_matches(name, [str(column) for column in available], 1)
            guess = f" Did you mean {like[0]!r}?" if like else ""
            raise InputError(
                f"{argument} has no column {name!r}. It has {shown(available)}.{guess}"
            )
        column = read_column(data[name], name, name in labelled)
        if levels is not None and not isinstance(column, np.ndarray):
            if name not in levels:
                raise InputError(f"{name} holds labels, but in the model it is a number.")
            column = require_known(column, levels[name], name)
        columns[name] = column
    return columns


def _observed(
    parsed: Parsed, data: Any, extras: d.Extras, nan_policy: inputs.NanPolicy, levels: Any
) -> tuple[dict[str, Any], dict[str, Array], Any]:
    """Return the complete rows of the variables and of the further columns, and their labels."""
    columns = _read(parsed, data, "data", parsed.variables(0), levels)
    first = next(iter(columns))
    further = d.for_each_row(_looked_up(extras, data), len(columns[first]))
    checks = {name: as_numbers(column) for name, column in columns.items()}
    if further and (index := d.labels_of(data)) is not None:  # so that row labels are compared
        checks[first] = type(data[first])(checks[first][0], index=index), inputs.REAL
    found, kept = d.complete_rows(checks | {f"{k}=": v for k, v in further.items()}, nan_policy)
    for name, column in columns.items():
        if isinstance(column, np.ndarray):
            columns[name] = found[name]
        else:
            column = column if kept is None else column[kept]
            columns[name] = column.remove_unused_categories() if levels is None else column
    labels = d.kept_labels(d.labels_of(data), kept)
    return columns, {name: found[f"{name}="] for name in further}, labels


def _looked_up(extras: d.Extras, data: Any) -> d.Extras:
    """Replace the name of a column, as in weights="w", by the column."""
    found = dict(extras)
    for name, (value, domain) in extras.items():
        if isinstance(value, str):
            inputs.choice(value, name, names_in(data, "data"))
            found[name] = data[value], domain
    return found


def _response(parsed: Parsed, columns: dict[str, Any], domain: inputs.Domain) -> Array:
    name = parsed.response
    y = columns.get(name)
    if y is None:
        y = _computed_response(parsed, columns).T
        y = y[0] if len(y) == 1 else None
    if not isinstance(y, np.ndarray):
        raise InputError(
            f"The response {name} must be one column of numbers. For a yes-or-no outcome, write "
            f"I({parsed.variables(0)[0]} == label), with one of its labels in quotes."
        )
    require(y, name, domain)
    return y


def _computed_response(parsed: Parsed, columns: dict[str, Any]) -> Array:
    with explained(parsed.response):
        return np.asarray(_materialised(parsed.tree.lhs, columns, 0), dtype=float)


def _samples(
    parsed: Parsed, terms: tuple[d.Term, ...], columns: dict[str, Any], x: Array, y: Array
) -> tuple[list[Sample], list[Sample]]:
    """Sample each term that is computed from the data, and the response if that is."""
    computed = [(t.name, t.columns[0] - parsed.intercept) for t in terms if t.factors - {*columns}]
    right = [each for name, j in computed for each in samples_of(name, j, x[:, j], columns)]
    return right, [] if parsed.response in columns else samples_of(parsed.response, 0, y, columns)


def _products(parsed: Parsed, columns: dict[str, Any], count: int) -> Array:
    terms = parsed.factors[1 + parsed.intercept :]
    x = np.empty((count, len(terms)), order="F")
    with np.errstate(over="ignore"):
        for j, term in enumerate(terms):
            x[:, j] = prod(columns[name] for name in term)
    return x


def _materialised(side: Any, columns: dict[str, Any], count: int) -> Any:
    frame = _frame(columns, count)
    return side.get_model_matrix(frame, context=_FUNCTIONS, output="numpy", na_action="ignore")


def _frame(columns: dict[str, Any], count: int) -> Any:
    import pandas as pd

    return pd.DataFrame(columns, index=None if columns else range(count), copy=False)


def _finite(x: Array, layout: d.Layout) -> Array:
    """Refuse a transformation with no value, such as the log of 0."""
    for j in np.flatnonzero(~np.isfinite(x).all(axis=0)):
        require(x[:, j], layout.names[j + layout.intercept], inputs.REAL)
    return x


def _require_small(parsed: Parsed, levels: dict[str, Any], count: int) -> None:
    """Count the columns before they are made."""
    total = 0
    for name, term in zip(parsed.terms, parsed.factors[1:], strict=True):
        labels = (vs[0] for f, vs in term.items() if vs and (f in levels or f.startswith("C(")))
        width = prod(max(len(levels.get(label, ())) - 1, 1) for label in labels)
        d.require_few_columns(width, f"The term {name}")
        total += width
    if total * count > _MOST_ENTRIES:
        raise LimitError(
            f"The formula makes {count:,} rows of {total:,} columns, and the limit is 1e9 entries. "
            "Fit some of the rows, and add the rest in batches with .update()."
        )
