"""A set of plausible values: one interval, or several."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bothways import inputs
from bothways.arrays import Array, Real, plain
from bothways.display.formatting import figure
from bothways.errors import InputError, NoAnswerError
from bothways.lazy import cached_property


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Region:
    """A union of closed intervals that holds probability `mass`.

    `edges[k]` is the pair (low, high) of piece k. The ends are arrays if the distribution's
    parameters were; then a region with fewer pieces than the others ends in a piece of length 0.
    A discrete region holds only its `points`, and its mass may exceed the level asked for.

    >>> from bothways import Beta
    >>> region = Beta(a=0.5, b=0.5).hpd(0.95)
    >>> region
    [0, 0.46077] and [0.53923, 1]
    >>> 0.5 in region
    False
    """

    edges: Array
    mass: Real
    discrete: bool
    listed: Array | None  # the points of a discrete region, unless they are whole numbers
    method: str  # how it was made, where that is not plain from the call

    def __init__(
        self,
        edges: Real,
        mass: Real,
        discrete: bool = False,
        listed: Array | None = None,
        method: str = "",
    ) -> None:
        edges = np.array(edges, float)
        edges.setflags(write=False)
        vars(self).update(edges=edges, mass=mass, discrete=discrete, listed=listed, method=method)

    @classmethod
    def between(cls, low: Real, high: Real, mass: Real, discrete: bool = False) -> "Region":
        """Return the region of one piece."""
        return cls([(low, high)], plain(mass), discrete)

    @cached_property
    def pieces(self) -> tuple[tuple[Real, Real], ...]:
        """The intervals (low, high), from left to right."""
        return tuple(map(tuple, self.edges.tolist() if self.edges.ndim == 2 else self.edges))

    @property
    def low(self) -> Real:
        """The lower end of a region in one piece."""
        return self._only_piece()[0]

    @property
    def high(self) -> Real:
        """The upper end of a region in one piece."""
        return self._only_piece()[1]

    @property
    def length(self) -> Real:
        """The total length of the pieces."""
        return plain((self.edges[:, 1] - self.edges[:, 0]).sum(axis=0))

    @property
    def points(self) -> Array:
        """Every value in a discrete region."""
        if not self.discrete or self.edges.ndim > 2:
            raise NoAnswerError("Only the region of one discrete distribution has points to list.")
        if self.listed is not None:
            return self.listed.copy()
        return np.concatenate([np.arange(low, high + 1) for low, high in self.edges])

    def contains(self, x: Real) -> Real:
        """Say whether each x is in the region."""
        x = inputs.numbers(x, "x", inputs.EXTENDED)
        if self.listed is not None:
            return plain(np.isin(x, self.listed))
        inside = np.any([(x >= low) & (x <= high) for low, high in self.edges], axis=0)
        return plain(inside & (np.floor(x) == x) if self.discrete else inside)

    @np.errstate(invalid="ignore")  # both ends can be infinite
    def describe(self, digits: int = 6) -> str:
        """Write the pieces, with enough figures to tell their ends apart."""
        return " and ".join(
            "[{}, {}]".format(*(figure(end, digits, np.min(piece[1] - piece[0])) for end in piece))
            for piece in self.edges
        )

    def __contains__(self, x: float) -> bool:
        inside = self.contains(x)
        if np.ndim(inside):
            raise InputError("`in` gives one answer; for arrays, use region.contains(x).")
        return bool(inside)

    def __iter__(self) -> Iterator[Real]:
        return iter(self._only_piece())

    def __repr__(self) -> str:
        return self.describe() + (f" ({self.method})" if self.method else "")

    def _only_piece(self) -> tuple[Real, Real]:
        if len(self.edges) > 1:
            raise NoAnswerError(f"The region is in several pieces, {self}. Use .pieces.")
        return self.pieces[0]
