"""The design matrix: what its columns are called, and how to read it from arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from bothways import inputs
from bothways.arrays import Array
from bothways.errors import InputError, LimitError
from bothways.inputs.numbers import as_floats, require, shown

INTERCEPT = "Intercept"
MOST_COLUMNS = 2000
_MOST_COPIED = 2_000_000  # entries of X

# Further columns, such as weights, by the name of their argument. None stands for not given.
Extras = dict[str, tuple[Any, inputs.Domain]]


class Term(NamedTuple):
    """The `columns` that stand for a product of `factors`, made from `variables` of the data."""

    name: str
    columns: tuple[int, ...]
    factors: frozenset[str]
    variables: frozenset[str]


@dataclass(frozen=True)
class Layout:
    """The columns of X. The first `constant` of them add up to 1 in every row.

    That is the intercept alone, or one indicator for each group. An `intercept` is never stored:
    it is left out of `Design.x`, so that the caller's array needs no copy.
    """

    description: str
    names: tuple[str, ...]
    terms: tuple[Term, ...]
    intercept: bool
    constant: int

    def containing(self, term: Term) -> list[int]:
        """Return the columns of the interactions that contain a term."""
        return [j for other in self.terms if other.factors > term.factors for j in other.columns]

    def whole(self, x: Array) -> Array:
        """Return rows of X with the intercept's column in place."""
        if not self.intercept:
            return x
        whole = np.empty((len(x), len(self.names)), order="F")
        whole[:, 0], whole[:, 1:] = 1, x
        return whole

    def read(self, y: Any, x: Any, extras: Extras, nan_policy: inputs.NanPolicy) -> "Design":
        """Read further observations, given in the same way as the first."""
        rows = self.new_rows(x, {}, checked=False)
        design = from_arrays(y, rows.x, extras, nan_policy, self.intercept, inputs.REAL)
        return design._replace(layout=self)

    def new_rows(self, new: Any, extras: Extras, checked: bool = True) -> "NewRows":
        """Read values of the predictors: one row, or a matrix or data frame of them."""
        names = self.names[self.intercept :]
        new = as_row(new, names)
        given = _column_names(new)
        if given is not None and set(names) <= set(given):
            by_name = dict(zip(given, new if isinstance(new, dict) else new.columns, strict=True))
            columns = np.broadcast_arrays(*(as_floats(new[by_name[k]], k) for k in names))
            x = np.stack(columns, axis=-1)
        elif given is not None and names != _numbered(len(names)):
            raise InputError(f"new has the columns {shown(given)}, but needs {shown(names)}.")
        else:
            x = as_floats(new, "new")
            x = x[..., None] if len(names) == 1 and x.ndim < 2 else x
        if x.ndim not in (1, 2) or x.shape[-1] != len(names) or not len(x):
            raise InputError(
                f"new has shape {x.shape}, but each row needs a value for each of {shown(names)}."
            )
        if checked:
            require(x, "new", inputs.SQUARABLE)
        labels = labels_of(new) if x.ndim == 2 else None
        return NewRows.of(np.array(x, ndmin=2), labels, x.ndim == 1, extras)


class Design(NamedTuple):
    """Complete observations. `x` may be the caller's own array; the rest are copies."""

    layout: Layout
    x: Array
    y: Array
    extras: dict[str, Array]
    labels: Any  # of the rows that were kept; None if they are 0, 1, 2, ...

    def predictors(self) -> Callable[[], tuple[Array, Any]] | None:
        """Return a function that gives a copy of `x` and the labels, unless `x` is too large."""
        if self.x.size > _MOST_COPIED:
            return None
        kept = self.x.copy(order="K"), self.labels
        return lambda: kept


class NewRows(NamedTuple):
    """Rows at which to predict. `single` is true if they were given as one row of numbers."""

    x: Array
    labels: Any
    single: bool
    extras: dict[str, Array]

    @classmethod
    def of(cls, x: Array, labels: Any, single: bool, extras: Extras) -> "NewRows":
        """Check the further columns."""
        if not (further := for_each_row(extras, len(x))):
            return cls(x, labels, single, {})
        columns = {"new": (np.zeros(len(x)), inputs.REAL)} | further
        for name, (values, domain) in columns.items():
            require(as_floats(values, name), name, domain)
        found = dict(zip(columns, map(np.array, inputs.observations(columns)), strict=True))
        return cls(x, labels, single, found)


def from_arrays(
    y: Any,
    x: Any,
    extras: Extras,
    nan_policy: inputs.NanPolicy,
    intercept: bool,
    domain: inputs.Domain,
) -> Design:
    """Read a response, and a matrix with a column for each predictor."""
    inputs.switches(intercept=intercept)
    plain = type(x) is np.ndarray and x.dtype.kind in "biuf"
    matrix = x if plain else _as_matrix(x)
    matrix = matrix[:, None] if matrix.ndim == 1 else matrix
    if inputs.shape_of(y, "y")[:1] != matrix.shape[:1] or matrix.ndim != 2:
        raise InputError(
            f"y has shape {np.shape(y)} and X has shape {matrix.shape}. Give the response first, "
            "then a matrix with a row for each observation; or a formula and a data frame."
        )
    require_few_columns(matrix.shape[1] + intercept, "X")
    names = None if plain else _column_names(x)
    names = _numbered(matrix.shape[1]) if names is None else names
    columns = {"y": (y, domain)}
    if not inputs.REAL.holds_all(matrix):
        for j in np.flatnonzero(~np.isfinite(matrix).all(axis=0)):
            columns[f"X's column {names[j]}"] = matrix[:, j], inputs.REAL
    index, own = labels_of(x), labels_of(y)
    if index is not None and own is not None and not index.equals(own):
        columns["X"] = index.to_series().notna(), inputs.REAL  # to compare the row labels
    found, kept = complete_rows(columns | for_each_row(extras, len(matrix)), nan_policy)
    matrix = matrix if kept is None else matrix[kept]
    ones = not intercept and (matrix[:, 0] == 1).all()
    layout = _layout_of(names, intercept, int(intercept or ones))
    labels = kept_labels(own if index is None else index, kept)
    return Design(layout, matrix, found["y"], {k: found[k] for k in extras if k in found}, labels)


def complete_rows(columns: Extras, nan_policy: inputs.NanPolicy) -> tuple[dict[str, Array], Any]:
    """Check columns together. Return copies, and the rows kept: None if that is all of them."""
    count = len(next(iter(columns.values()))[0])
    numbers = {" row": (np.arange(count), inputs.REAL)} if inputs.omits(nan_policy) else {}
    arrays = inputs.observations(columns | numbers, nan_policy)
    kept = arrays[-1].astype(int) if len(arrays[0]) < count else None
    return dict(zip(columns, map(np.array, arrays), strict=False)), kept


def for_each_row(extras: Extras, count: int) -> Extras:
    """Return the further columns that were given, with a single number repeated in every row."""
    return {
        name: (
            value
            if inputs.shape_of(value, name)
            else np.full(count, inputs.number(value, name, domain)),
            domain,
        )
        for name, (value, domain) in extras.items()
        if value is not None
    }


def constant_first(terms: tuple[Term, ...], x: Array) -> tuple[int, Any, tuple[Term, ...]]:
    """Find a term whose columns add up to 1, and put it first.

    Return its width, or 0 if there is none; the order of the columns; and the terms in that order.
    """
    ones = next((term for term in terms if (x[:, term.columns].sum(axis=1) == 1).all()), None)
    if ones is None or ones is terms[0]:
        return len(ones.columns) if ones else 0, slice(None), terms
    moved = [ones, *(term for term in terms if term is not ones)]
    order = [j for term in moved for j in term.columns]
    renumbered = (term._replace(columns=tuple(map(order.index, term.columns))) for term in moved)
    return len(ones.columns), order, tuple(renumbered)


def as_row(new: Any, names: Sequence[str]) -> Any:
    """Turn one row of a data frame, a Series indexed by the predictors' names, into a dict."""
    index = labels_of(new)
    if index is not None and np.ndim(new) == 1 and any(name in index for name in names):
        return new.to_dict()
    return new


def labels_of(table: Any) -> Any:
    """Return the index of a pandas column or frame, and None for anything else."""
    index = getattr(table, "index", None)
    return None if callable(index) else index


def kept_labels(labels: Any, kept: Any) -> Any:
    """Return the labels, or failing that the positions, of the rows that were kept."""
    if labels is None:
        return kept
    return labels.view() if kept is None else labels[kept]


def require_few_columns(count: float, source: str) -> None:
    """Refuse a design with no columns, or too many."""
    if count > MOST_COLUMNS:
        raise LimitError(
            f"{source} makes {count:,.0f} columns, and the limit is {MOST_COLUMNS:,}. For a factor "
            "with so many levels, use bw.hierarchical."
        )
    if not count:
        raise InputError(f"{source} makes no columns. A model needs an intercept or a predictor.")


def listed(names: Sequence[str]) -> str:
    """Write names for a message, or the first dozen of them."""
    return ", ".join(names[:12]) + f" and {len(names) - 12} more" * (len(names) > 12)


def _as_matrix(x: Any) -> Array:
    if x is None:
        raise InputError("Give a formula and a data frame, or a response and a matrix X.")
    if isinstance(x, dict):
        return Layout("", tuple(map(str, x)), (), False, 0).new_rows(x, {}, checked=False).x
    if not hasattr(x, "columns") or not len(x.columns):
        return as_floats(x, "X")
    if (whole := np.asarray(x.to_numpy() if hasattr(x, "to_numpy") else x)).dtype.kind in "biuf":
        return as_floats(whole, "X")
    return np.column_stack([as_floats(x[k], f"X's column {k}") for k in x.columns])


def _column_names(x: Any) -> tuple[str, ...] | None:
    if isinstance(x, dict) or hasattr(x, "columns"):
        names = x if isinstance(x, dict) else x.columns
        return tuple(map(str, names.tolist() if hasattr(names, "tolist") else names))
    return None


@cache
def _numbered(count: int) -> tuple[str, ...]:
    return ("x",) if count == 1 else tuple(f"x{j + 1}" for j in range(count))


@lru_cache(maxsize=64)
def _layout_of(predictors: tuple[str, ...], intercept: bool, constant: int) -> Layout:
    names = (INTERCEPT,) * intercept + predictors
    if len(set(names)) < len(names):
        raise InputError(f"The coefficients would be {shown(names)}. Give each its own name.")
    sets = [frozenset([name] * (j >= constant)) for j, name in enumerate(names)]
    terms = tuple(Term(name, (j,), sets[j], sets[j]) for j, name in enumerate(names))
    right = " + ".join(predictors if len(predictors) < 5 else (predictors[0], "...", names[-1]))
    description = f"y ~ {'0 + ' * (not intercept)}{right or 1}"
    return Layout(description, names, terms, intercept, constant)
