"""Read observations: one column, or several that belong together row by row."""

from typing import Any, Literal, TypeAlias

import numpy as np

from bothways.arrays import Array, anywhere, extremes
from bothways.errors import InputError
from bothways.inputs.domains import COUNT, REAL, SQUARABLE, Domain
from bothways.inputs.numbers import as_floats, require
from bothways.inputs.options import choice

NanPolicy: TypeAlias = Literal["raise", "omit"]

_POLICIES = "raise", "omit"
_FLAG = Domain("True or False (or 1 or 0)", 0, 1, whole=True)


def sample(
    values: Any,
    name: str,
    domain: Domain = REAL,
    nan_policy: NanPolicy = "raise",
    *,
    rows: bool = False,
) -> Array:
    """Return at least one observation: numbers, or with `rows` a matrix with one in each row.

    >>> sample((1, None, 3), "x", nan_policy="omit")
    array([1., 3.])
    """
    choice(nan_policy, "nan_policy", _POLICIES)
    column = _column(values, name, rows)
    if _complete(column, name, domain):
        return column
    return observations({name: (column, domain)}, nan_policy, rows=rows)[0]


def observations(
    columns: dict[str, tuple[Any, Domain]],
    nan_policy: NanPolicy = "raise",
    *,
    rows: bool = False,
) -> list[Array]:
    """Return columns of one length, such as counts and their exposures.

    Later columns pair with the first by position. One of them may be the single number 0 or 1,
    which then holds for every row. Any other single number is refused beside several
    observations, because it could mean each one or their total.
    """
    choice(nan_policy, "nan_policy", _POLICIES)
    if not rows and all(domain.holds_one(value) for value, domain in columns.values()):
        return [np.array([value], dtype=float) for value, _ in columns.values()]
    first, *others = columns
    arrays = {first: _column(columns[first][0], first, rows)}
    for name in others:
        _require_same_labels(columns[first][0], columns[name][0], first, name)
        arrays[name] = _beside(columns[name][0], name, first, len(arrays[first]))
    dropped = None
    for name, values in arrays.items():
        domain = columns[name][1]
        if _complete(values, name, domain):
            continue
        missing: Any = np.isnan(values)
        require(values, name, domain, skip=missing)
        missing = missing.reshape(len(values), -1).any(axis=1)
        if nan_policy == "raise":
            raise InputError(
                f"{name} has {missing.sum()} missing (NaN) of {len(values)}, the first at "
                f'position {missing.argmax()}. Pass nan_policy="omit" to leave them out.'
            )
        dropped = missing if dropped is None else dropped | missing
    if dropped is None:
        return list(arrays.values())
    if dropped.all():
        raise InputError(f"{first} has no complete observation: all {len(dropped)} are missing.")
    return observations({k: (v[~dropped], columns[k][1]) for k, v in arrays.items()}, rows=rows)


def omits(nan_policy: NanPolicy) -> bool:
    """Say whether incomplete rows are to be left out."""
    choice(nan_policy, "nan_policy", _POLICIES)
    return nan_policy == "omit"


def counts_out_of(
    successes: Any, trials: Any, nan_policy: NanPolicy = "raise", group: str = ""
) -> list[Array]:
    """Return counts of successes and of trials, with never more successes than trials.

    `group` ends the arguments' names, as in successes1.
    """
    columns = {f"successes{group}": (successes, COUNT), f"trials{group}": (trials, COUNT)}
    x, n = observations(columns, nan_policy)
    if anywhere(x > n):
        row = np.argmax(x > n)
        raise InputError(
            f"successes{group} is {x[row]:.0f} where trials{group} is {n[row]:.0f}, but there "
            "cannot be more successes than trials. Give the successes first, then the number of "
            "trials."
        )
    return [x, n]


def pairs(x: Any, y: Any, nan_policy: NanPolicy = "raise") -> list[Array]:
    """Return two columns whose rows belong together."""
    if as_floats(y, "y").ndim == 0 < as_floats(x, "x").ndim:
        raise InputError("y is a single number, but it must have one value for each of x.")
    return observations({"x": (x, REAL), "y": (y, REAL)}, nan_policy)


def flags(values: Any) -> tuple[Any, Domain]:
    """Describe a column of yes-or-no marks for `observations`; None means no to all."""
    return 0 if values is None else values, _FLAG


def _complete(values: Array, name: str, domain: Domain) -> bool:
    """Say whether every value is in `domain`. Refuse data whose squares floats cannot hold."""
    if domain.any_size or (SQUARABLE.low <= domain.low and domain.high <= SQUARABLE.high):
        return domain.holds_all(values)
    # One pass settles the usual case. On a long column it would wait for threads.
    if domain is REAL and values.size < 10_000 and 1e-290 < np.vdot(values, values) < 1e300:
        return True
    least, most = extremes(values)
    inside = domain.low <= least and most <= domain.high  # NaN is not
    if not inside or (domain.whole and not domain.holds_all(values)):
        return False
    reach = max(most, -least)
    if reach > SQUARABLE.high or (domain.low < 0 < reach < 1 / SQUARABLE.high):
        raise InputError(
            f"{name} is of size {reach:.3g}, whose square is beyond the range of floating point. "
            "Change its units."
        )
    return True


def _column(values: Any, name: str, rows: bool) -> Array:
    array = as_floats(values, name)
    if not array.size:
        raise InputError(f"{name} is empty, but it must hold at least one observation.")
    if rows and array.ndim <= 2:
        return np.atleast_2d(array)
    if array.ndim > 2 or (array.ndim == 2 and array.shape[1] != 1):
        expected = "a matrix with one observation a row" if rows else "one column of numbers"
        raise InputError(f"{name} has shape {array.shape}, but it must be {expected}.")
    return array.reshape(-1)


def _beside(values: Any, name: str, first: str, length: int) -> Array:
    array = as_floats(values, name)
    if array.ndim == 0 and length > 1:
        if array not in (0, 1):
            raise InputError(
                f"{name} is the single number {array:.15g}, but {first} has {length} entries. "
                f"Give one value of {name} for each, or the total of both."
            )
        return np.broadcast_to(array, length)
    array = _column(array, name, rows=False)
    if len(array) != length:
        raise InputError(
            f"{name} has {len(array)} entries and {first} has {length}; give one for each."
        )
    return array


def _require_same_labels(left: Any, right: Any, left_name: str, right_name: str) -> None:
    """Refuse two pandas columns that hold the same rows in different orders."""
    ours, theirs = getattr(left, "index", None), getattr(right, "index", None)
    if ours is None or theirs is None or callable(ours) or callable(theirs):
        return
    if len(ours) == len(theirs) and not ours.equals(theirs) and ours.isin(theirs).all():
        plain = left_name.isidentifier() and right_name.isidentifier()
        remedy = f"{right_name}.loc[{left_name}.index]" if plain else ".sort_index() on both"
        raise InputError(
            f"{left_name} and {right_name} have the same row labels in different orders. "
            f"Line them up first, with {remedy}."
        )
