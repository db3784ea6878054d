"""Turn whatever holds numbers into checked float64."""

import reprlib
from collections.abc import Iterator, Mapping, Set, ValuesView
from datetime import date, timedelta
from decimal import Decimal
from numbers import Real as RealNumber
from typing import Any, NoReturn

import numpy as np

from bothways.arrays import Array, Real, anywhere
from bothways.errors import InputError
from bothways.inputs.domains import NON_NEGATIVE, REAL, Domain


def numbers(value: Any, name: str, domain: Domain = REAL) -> Real:
    """Return one number or an array of any shape, with every entry in `domain`.

    >>> numbers([1, float("inf")], "x")
    Traceback (most recent call last):
    bothways.errors.InputError: x[1] is inf, but it must be a finite number.
    """
    if domain.holds_one(value):
        return np.float64(value)
    values = as_floats(value, name)
    integers = type(value) is np.ndarray and value.dtype.kind == "i"  # these are quicker to check
    require(value if integers else values, name, domain)
    return values[()] if values.ndim == 0 else values


def number(value: Any, name: str, domain: Domain = REAL) -> float:
    """Return exactly one number in `domain`."""
    if domain.holds_one(value):
        return float(value)
    checked = numbers(value, name, domain)
    if checked.ndim:
        raise InputError(f"{name} is {shown(value)}, but it must be a single number.")
    return float(checked)


def vector(value: Any, name: str, domain: Domain = REAL) -> Array:
    """Return a one-dimensional array of at least one number in `domain`."""
    values = np.atleast_1d(numbers(value, name, domain))
    if values.ndim != 1 or not values.size:
        raise InputError(f"{name} has shape {values.shape}, but it must be a list of numbers.")
    return values


def probabilities(value: Any, name: str) -> Array:
    """Return probabilities that add up to 1 along the last axis."""
    values = np.atleast_1d(numbers(value, name, NON_NEGATIVE))
    totals = np.add.reduce(values, -1)
    if anywhere(wrong := abs(totals - 1) > 1e-6):
        raise InputError(
            f"{name} add up to {np.extract(wrong, totals)[0]:.8g}, but they must add up to 1. "
            "If they are relative weights, divide them by their sum."
        )
    return values / totals[..., None]


def require(values: Array, name: str, domain: Domain, skip: Real = False) -> None:
    """Refuse the first entry outside `domain`, passing over those marked in `skip`."""
    if not domain.holds_all(values) and not (good := domain.holds(values) | skip).all():
        index = np.unravel_index(np.argmin(good), values.shape)
        found = "missing (NaN)" if np.isnan(values[index]) else f"{values[index]:.15g}"
        raise InputError(f"{_entry(name, index)} is {found}, but it must be {domain.words}.")


def as_floats(value: Any, name: str) -> Array:
    """Convert to float64, with NaN for every kind of missing value and no other check."""
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return value.astype(np.float64, copy=False)
    if isinstance(value, (Mapping, Set)):
        raise InputError(f"{name} is a {type(value).__name__}, but it must be a list or an array.")
    if isinstance(value, (Iterator, ValuesView)):
        value = list(value)
    values = _as_array(value, name)
    if values.dtype.kind in "biuf":
        floats = values.astype(np.float64, copy=False)
    else:
        # Look at the entries as given: NumPy turns [1, "a"] into two strings.
        entries = values if values.dtype.kind in "Mm" else np.asarray(value, dtype=object)
        converted = [
            entry if type(entry) is float else _as_float(entry, name, position, values.shape)
            for position, entry in enumerate(entries.flat)
        ]
        floats = np.array(converted, dtype=np.float64).reshape(values.shape)
    mask = getattr(value, "mask", None) if isinstance(value, np.ndarray) else None
    return floats if mask is None else np.where(mask, np.nan, floats)


def shape_of(value: Any, name: str) -> tuple[int, ...]:
    """Return the shape of numbers or labels, however they are held."""
    return tuple(value.shape) if hasattr(value, "shape") else _as_array(value, name).shape


def shown(value: Any) -> str:
    """Write a value short enough for a message."""
    return reprlib.repr(value)


def _as_array(value: Any, name: str) -> Any:
    try:
        return np.asarray(value)
    except ValueError:
        raise InputError(f"{name} has rows of different lengths; make them equal.") from None


def _as_float(entry: Any, name: str, position: int, shape: tuple[int, ...]) -> float:
    def place() -> str:
        return _entry(name, np.unravel_index(position, shape))

    if entry is None or type(entry).__name__ == "NAType":  # pandas.NA, without importing pandas
        return np.nan
    if isinstance(entry, np.timedelta64) or not isinstance(entry, RealNumber | Decimal | np.bool_):
        _refuse_entry(entry, place())
    try:
        return float(entry)
    except OverflowError:
        raise InputError(f"{place()} is beyond 1e308; change its units.") from None


def _refuse_entry(entry: Any, place: str) -> NoReturn:
    if isinstance(entry, np.timedelta64 | timedelta):
        raise InputError(
            f"{place} is a length of time. Convert it to a number: divide by a unit, such as "
            "pandas.Timedelta(days=1)."
        )
    if isinstance(entry, np.datetime64 | date):
        raise InputError(
            f"{place} is a date. Convert it to a number: subtract a starting date and divide by a "
            "unit. If the dates label a series, make them its index."
        )
    if isinstance(entry, str) and entry.isalpha():
        raise InputError(
            f"{place} is the text {shown(entry)}, but it must be a number. To count a label, "
            f"compare with it: column == {shown(entry)}. If it marks a missing value, tell the "
            "file's reader (na_values= in pandas.read_csv)."
        )
    if isinstance(entry, str | bytes):
        raise InputError(
            f"{place} is the text {shown(entry)}, but it must be a number. If it comes from a "
            "file, tell the reader how numbers are written there (decimal=, thousands=, "
            "na_values= in pandas.read_csv)."
        )
    raise InputError(
        f"{place} is {shown(entry)}, of type {type(entry).__name__}. Convert it to a real number."
    )


def _entry(name: str, index: tuple[Any, ...]) -> str:
    return f"{name}[{', '.join(str(i) for i in index)}]" if index else name
