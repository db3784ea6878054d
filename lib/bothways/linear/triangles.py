"""Triangular factors of tall matrices, which are read a block of rows at a time."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import scipy

from bothways.arrays import Array
from bothways.numerics.threads import on_one_thread

_MOST_INFLATED = 50  # by collinearity, in a standard error; rounding is inflated by its square


def blocks(count: int, width: int) -> Iterable[slice]:
    """Yield runs of rows few enough to stay in the processor's cache."""
    size = max(32_768 // width, 4 * width)
    if 0 < count <= size:
        return [slice(0, count)]
    return on_one_thread([slice(i, min(i + size, count)) for i in range(0, count, size)])


def shifted_blocks(x: Array, origin: Array) -> Iterator[tuple[slice, Array]]:
    """Yield x - origin, a block of rows at a time."""
    level = origin[None]
    for rows in blocks(len(x), len(origin) + 2):
        block = x[rows]
        if rows.start and len(level) == 1:  # arrays of one shape are quicker to subtract
            level = np.full_like(block, origin, dtype=float)
        yield rows, block - level[: len(block)]


def with_room(count: int, width: int, room: bool) -> tuple[Array, Array]:
    """Return a part for `stacked_triangle`, and the columns of it that a block should fill."""
    if not room:
        return (whole := np.empty((width, count))), whole
    whole = np.empty((width, width + count))
    whole[:, :width] = 0
    return whole, whole[:, width:]


def triangle_of(rows: Array) -> Array:
    """Return the square upper-triangular R with R'R = rows'rows. It may overwrite `rows`."""
    count, width = rows.shape
    packed = scipy.linalg.lapack.dgeqrf(rows, lwork=64 * width, overwrite_a=True)[0]
    if count < width:
        packed = np.vstack([packed, np.zeros((width - count, width))])
    return upper_part(packed[:width]) * np.copysign(1.0, packed.diagonal())[:, None]


def upper_part(square: Array) -> Array:
    """Return a copy with zeros below the diagonal, as `numpy.triu` does more slowly."""
    return square * _upper(len(square))


@lru_cache(maxsize=8)
def _upper(size: int) -> Any:
    return np.tri(size).T


def inverse_of(triangle: Array) -> Array:
    """Return the inverse of an upper-triangular matrix; infinite if there is none."""
    inverse, singular = scipy.linalg.lapack.dtrtri(triangle)
    return np.full_like(triangle, np.inf) if singular else inverse


def stacked_triangle(parts: Iterable[Array]) -> Array:
    """Return `triangle_of` all the rows, by factorising each block beneath the triangle so far.

    Each part is a block's transpose, and is overwritten. All but the first begin `with_room` for
    that triangle.
    """
    parts = iter(parts)
    triangle = triangle_of(next(parts).T)
    for part in parts:
        part[:, : len(part)] = triangle.T
        triangle = triangle_of(part.T)
    return triangle


def cholesky_triangle(parts: Iterable[Array]) -> Array | None:
    """Return the same to about 12 digits in a third of the time; or None, if it would be worse."""
    square: Any = sum(part @ part.T for part in parts)
    triangle, failed = scipy.linalg.lapack.dpotrf(square)
    inflation = np.abs(inverse_of(triangle)).max(axis=1) * np.sqrt(square.diagonal())
    return triangle if not failed and inflation.max() < _MOST_INFLATED else None
