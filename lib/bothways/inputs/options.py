"""Check the arguments that are not data: levels, choices, bounds, functions and seeds."""

import secrets
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from inspect import signature
from types import NoneType
from typing import Any, TypeVar

import numpy as np

from bothways.arrays import Array, Real, Seed
from bothways.errors import InputError, NoAnswerError
from bothways.inputs.domains import EXTENDED, POSITIVE, Domain, between
from bothways.inputs.numbers import as_floats, number, numbers, shown

T = TypeVar("T")

_SWITCH = int, np.bool_, np.integer
_SD = Domain("a number from 1e-150 to 1e150", 1e-150, 1e150)  # so that its square is finite


def level(value: Any, name: str = "level") -> float:
    """Return a probability strictly between 0 and 1.

    >>> level(95)
    Traceback (most recent call last):
    bothways.errors.InputError: level is 95, but it must lie between 0 and 1. For 95%, write 0.95.
    """
    checked = value if type(value) is float and 0 < value < 1 else number(value, name)
    if not 0 < checked < 1:
        hint = f" For {checked:g}%, write {checked / 100:g}." if 1 < checked < 100 else ""
        raise InputError(f"{name} is {checked:g}, but it must lie between 0 and 1.{hint}")
    return checked


def choice(value: Any, name: str, options: Collection[Any]) -> None:
    """Refuse a value that is not one of `options`."""
    if not isinstance(value, (str, int, NoneType)) or value not in options:
        listed = ", ".join(repr(option) for option in options)
        raise InputError(f"{name} is {shown(value)}, but it must be one of {listed}.")


def switches(**named: Any) -> None:
    """Refuse an option that is neither True nor False. Python would take "False" for True."""
    for name, value in named.items():
        if not isinstance(value, _SWITCH) or value not in (0, 1):
            raise InputError(f"{name} is {shown(value)}, but it must be True or False.")


def bounds(value: Any, name: str) -> tuple[float, float]:
    """Return a pair (low, high) with low < high; None stands for no bound."""
    sized = isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim)
    if sized and len(value) == 2:
        low = -np.inf if value[0] is None else number(value[0], f"{name}[0]", EXTENDED)
        high = np.inf if value[1] is None else number(value[1], f"{name}[1]", EXTENDED)
        if low < high:
            return low, high
    raise InputError(
        f"{name} is {shown(value)}, but it must be a pair (low, high) with low below high, "
        "such as (0, 1) or (0, None)."
    )


def instance(value: Any, name: str, kind: Any, words: str) -> None:
    """Refuse a value that is not of type `kind`, which the message calls `words`."""
    if not isinstance(value, kind):
        raise InputError(f"{name} is {shown(value)}, but it must be {words}.")


def listed(value: Any, name: str, words: str) -> Iterator[Any]:
    """Return the entries of a list or its like. Text is not a list of letters."""
    if not isinstance(value, str):
        with suppress(TypeError):
            return iter(value)
    raise InputError(f"{name} is {shown(value)}, but it must be {words}.")


def function(value: Callable[..., T], name: str) -> Callable[..., T]:
    """Return `value` if it can be called."""
    instance(value, name, Callable, "a function")
    return value


def optional_functions(**named: Any) -> None:
    """Refuse an option that is neither None nor a function."""
    for name, value in named.items():
        if value is not None:
            function(value, name)


def returned(value: Any, name: str) -> Array:
    """Return what a user's function gave, as floats. NaN and infinity are left to the caller."""
    if value is None:
        raise InputError(f"{name} returned None, but it must give a number. Is a return missing?")
    if isinstance(value, float):
        return np.asarray(value)
    return as_floats(value, f"The result of {name}")


def takes(value: Callable[..., Any], argument: str) -> bool:
    """Say whether a function has an argument of this name."""
    try:
        return argument in signature(value).parameters
    except (TypeError, ValueError):  # some built-in functions have no signature
        return False


def elementwise(value: Callable[..., Any], name: str) -> Callable[[Array], Array]:
    """Wrap a user's function so that it gives one number for each entry of an array, or says why.

    >>> elementwise(np.sum, "f")(np.array([1.0, 2.0]))  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    bothways.errors.InputError: f returned shape () for 2 values, ...
    """
    function(value, name)
    advice = "Use NumPy functions that act on each entry (np.where for if), or np.vectorize."

    def call(x: Array) -> Array:
        try:
            found = returned(value(x), name)
        except (InputError, NoAnswerError):
            raise
        except (TypeError, ValueError) as problem:
            raise InputError(f"{name} failed on an array of values: {problem}. {advice}") from None
        if found.shape == np.shape(x):
            return found
        # One number is a constant only if single entries give it too. Otherwise it is a total.
        singles = np.ravel(x)[:: max(np.size(x) // 16, 1), None]
        if found.ndim or not all(np.array_equal(value(one), found) for one in singles):
            raise InputError(
                f"{name} returned shape {found.shape} for {np.size(x)} values, but it must return "
                f"one number for each. {advice}"
            )
        return np.full(np.shape(x), found)

    return call


def generator(rng: Seed) -> np.random.Generator:
    """Return a random generator from a seed, a generator or None."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            f"rng is {shown(rng)}, but it must be a whole number from 0 up or a NumPy Generator."
        ) from None


def seed(rng: Seed) -> int:
    """Return a seed to keep, so that work done later gives the same draws each time."""
    return secrets.randbits(63) if rng is None else int(generator(rng).integers(2**63))


def variance_or_sd(variance: Any, sd: Any, read: Callable[..., Real] = numbers) -> Real:
    """Return the variance, given exactly one of the two. `read=number` refuses arrays."""
    if (variance is None) == (sd is None):
        raise InputError(f"variance is {shown(variance)} and sd is {shown(sd)}; give exactly one.")
    return read(variance, "variance", POSITIVE) if sd is None else read(sd, "sd", _SD) ** 2


def whole(value: Any, name: str, low: int, high: float) -> int:
    """Return a whole number from `low` to `high`, such as a number of draws."""
    if type(value) is int and low <= value <= min(high, 2**53):
        return value
    return int(number(value, name, between(low, high, whole=True)))
