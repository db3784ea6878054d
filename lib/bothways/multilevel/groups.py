"""Grouped data, and what they say once the ratio of the two variances is given.

The model is y_ij ~ N(beta_j, sigma^2) with beta_j ~ N(mu, tau^2), and ratio = tau^2 / sigma^2.
Group j's average is then N(mu, sigma^2 / u_j), where 1 / u_j = ratio + 1 / n_j. If the sd of each
observation is known, sigma is 1 and n_j is the sum of 1 / sd^2, so the same formulas serve.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bothways.arrays import Array, Real
from bothways.errors import NoAnswerError
from bothways.lazy import cached_property

MOST_TERMS = 2**15  # worked on at once: few enough to stay in the processor's cache


class Pooled(NamedTuple):
    """The estimate of mu at each ratio, whose precision is `weight` / sigma^2."""

    centre: Real  # the weighted average of the groups' averages, measured from the origin
    weight: Real  # the sum of u_j
    between: Real  # the sum of u_j (average_j - centre)^2, or NaN without `scatter`
    log_volume: Real = None  # log weight + the sum of log(1 + ratio n_j), if it was asked for


@dataclass(frozen=True, eq=False)
class Groups:
    """Each group's size n_j and average, less `origin`, and the sum of squares within groups.

    `typical_sd` is the median sd of an observation, in units of sigma.
    """

    labels: tuple[str, ...]
    sizes: Array
    averages: Array
    origin: float
    within: float
    n: int
    known: bool
    typical_sd: float

    @classmethod
    def of(cls, y: Array, index: Real, labels: tuple[str, ...], sd: Real = None) -> "Groups":
        """Summarise observations, given the number of the group that each is in."""
        weights = np.broadcast_to(1.0 if sd is None else sd**-2.0, y.shape)
        # Measuring from a member of each group keeps the digits, and gives constants exactly 0.
        member = np.empty(len(labels))
        member[index] = y
        sizes: Real = np.bincount(index, weights)
        gaps = y - member[index]
        shifts = np.bincount(index, weights * gaps) / sizes
        gaps -= shifts[index]
        averages, within = member - y[0] + shifts, float(gaps**2 @ weights)
        typical = 1.0 if sd is None else float(np.median(sd))
        return cls(labels, sizes, averages, float(y[0]), within, len(y), sd is not None, typical)

    @property
    def count(self) -> int:
        """The number of groups."""
        return len(self.sizes)

    @property
    def within_df(self) -> int:
        """The degrees of freedom within groups."""
        return self.n - self.count

    @property
    def within_square(self) -> float:
        """The estimate of sigma^2 that needs no model for the groups."""
        if not self.known and not self.within:
            raise NoAnswerError(
                "Nothing varies within any group. Give the observations' known sd=."
            )
        return 1.0 if self.known else self.within / self.within_df

    @property
    def overall_sd(self) -> float:
        """Roughly the sd of all the observations, in units of sigma.

        It is weighted so that neither a very vague group nor a very precise one decides it.
        """
        pooled = self.pooled(self.typical_sd**2)
        between = pooled.between / pooled.weight * self.count / (self.count - 1)
        return float(np.sqrt(between / self.within_square + self.typical_sd**2))

    @cached_property
    def classes(self) -> tuple[Real, Real, Real, Real]:
        """For each distinct size: it, its number of groups, their centre and sum of squares."""
        sizes, index = np.unique(self.sizes, return_inverse=True)
        counts = np.bincount(index).astype(float)
        centres = np.bincount(index, self.averages) / counts
        return sizes, counts, centres, np.bincount(index, (self.averages - centres[index]) ** 2)

    def pooled(self, ratio: Real, volume: bool = False, scatter: bool = True) -> Pooled:
        """Pool the groups at each ratio. Groups of one size are taken together, for speed."""
        sizes, counts, centres, squares = self.classes
        flat, step, parts = np.ravel(ratio)[:, None], MOST_TERMS // len(sizes) + 1, []
        for first in range(0, len(flat) or 1, step):
            ratios = flat[first : first + step]
            u = ratios + 1 / sizes
            np.reciprocal(u, out=u)
            weight = u @ counts
            centre = u @ (counts * centres) / weight
            between = np.full(len(u), np.nan)
            if scatter:
                terms = centres - centre[:, None]
                terms *= terms
                terms *= u
                between = u @ squares + terms @ counts
            logs = [np.log(weight) + np.log(1 + ratios * sizes) @ counts] if volume else []
            parts.append([centre, weight, between, *logs])
        return Pooled(*np.hstack(parts).reshape(3 + volume, *np.shape(ratio)))

    def variance(self, pooled: Pooled) -> Real:
        """Return the estimate of sigma^2 given the ratio, which has n - 1 degrees of freedom."""
        if self.known:
            return 1.0
        if not self.within and not self.averages.any():
            raise NoAnswerError("Nothing varies at all. Give the observations' known sd=.")
        return (self.within + pooled.between) / (self.n - 1)

    def log_likelihood(self, ratio: Real, variance: Real = None) -> Real:
        """Return the restricted log-likelihood, from which mu has been integrated out.

        With no `variance`, sigma^2 is maximised out. Integrating it out gives the same function.
        """
        pooled = self.pooled(ratio, volume=True)
        if self.known:
            return -(pooled.log_volume + pooled.between) / 2
        best = self.variance(pooled)
        variance = best if variance is None else variance
        return -(pooled.log_volume + (self.n - 1) * (np.log(variance) + best / variance)) / 2

    def drawn_towards(self, centre: Real, j: Real, ratio: Real) -> tuple[Real, Real]:
        """Move group j's average a share 1 / (1 + ratio n_j) of the way. Give the share too."""
        own, average = 1 / self.sizes[j], self.averages[j]
        share = own / (own + ratio)
        moved = centre - average
        moved *= share
        moved += average
        return moved, share

    def shrunk(self, j: Real, ratio: Real, pooled: Pooled) -> tuple[Real, Real]:
        """Return the estimate of beta_j, less the origin, and its error's variance over sigma^2."""
        estimate, share = self.drawn_towards(pooled.centre, j, ratio)
        return estimate, share * (ratio + share / pooled.weight)

    @cached_property
    def ratios(self) -> Array:
        """Zero, and ratios from those too small to matter to those larger than the data allow."""
        widest = 1 / self.sizes.min() + np.ptp(self.averages) ** 2 / self.within_square
        return np.append(0, np.geomspace(1e-5 / self.sizes.max(), 100 * widest, 120))
