"""Add up a log-likelihood's terms, in pieces that stay in the processor's cache."""

from typing import NamedTuple

import numpy as np

from bothways.arrays import Array, Real
from bothways.likelihood.evaluation import ShapeError, forgiving
from bothways.likelihood.model import Model

_AT_ONCE = 2**16


class Terms(NamedTuple):
    """Observations, with which are `censored` and how often each `repeats`, if any do."""

    model: Model
    x: Array
    censored: Real = None
    repeats: Real = None

    def distinct(self) -> "Terms":
        """Return the same sum with tied terms counted together, if that shortens it."""
        if len(self.x) <= 100 or not self._exchangeable:
            return self
        marked = self.x if self.censored is None else self.x + 1j * self.censored
        values, repeats = np.unique(marked, return_counts=True)
        if len(values) >= 0.9 * len(marked):
            return self
        censored = None if self.censored is None else values.imag > 0
        return Terms(self.model, values.real.copy(), censored, repeats)

    def total(self, points: Array, used: Real = True) -> Array:
        """Return the sum of the terms `used`, at each row of `points`."""
        if used is True and len(self.x) > _AT_ONCE and self._exchangeable:
            return np.sum([run.total(points) for run in self._runs(_AT_ONCE // 2)], axis=0)

        def total(rows: Array) -> Array:
            terms = self.model.terms(self.x, rows, self.censored)
            if terms.shape[1] not in (1, len(self.x)):
                raise ShapeError(
                    f"The model returned {terms.shape[1]} terms for {len(self.x)} observations."
                )
            terms = terms if self.repeats is None else terms * self.repeats
            return np.asarray(terms.sum(axis=1) if used is True else terms[:, used].sum(axis=1))

        size = max(_AT_ONCE // self.x.size, 1)
        if 0 < len(points) <= size:
            return forgiving(total, points)
        blocks = [forgiving(total, points[i : i + size]) for i in range(0, len(points), size)]
        return np.concatenate(blocks) if blocks else np.empty(0)

    @property
    def _exchangeable(self) -> bool:
        """Whether a term is known not to depend on its place in the data."""
        return bool(self.model.family and not self.model.design_size)

    def _runs(self, size: int) -> list["Terms"]:
        columns = self.x, self.censored, self.repeats
        runs = (slice(i, i + size) for i in range(0, len(self.x), size))
        cut: Real = ([None if each is None else each[run] for each in columns] for run in runs)
        return [Terms(self.model, *parts) for parts in cut]
