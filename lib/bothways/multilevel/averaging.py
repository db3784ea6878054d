"""Allow for not knowing the ratio of variances, by averaging over several values of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bothways.arrays import Array
from bothways.distributions import InverseGamma, Mixture, Transformed
from bothways.lazy import cached_property
from bothways.multilevel.blend import blend
from bothways.multilevel.groups import Groups, Pooled


@dataclass(frozen=True, eq=False)
class Averaged:
    """Given the ratio, the schools have the same normal-gamma answers. They differ in `weights`.

    The estimate of sigma^2 has n - `spent` degrees of freedom.
    """

    data: Groups
    ratios: Array
    weights: Array
    spent: int = 1

    @cached_property
    def pooled(self) -> Pooled:
        """The groups, pooled at each ratio."""
        return self.data.pooled(self.ratios)

    def of_mean(self, j: int | None, new: bool = False, noise: float = 0) -> Any:
        """Return the law of beta_j, of mu if j is None, or of a `new` group's mean.

        It includes an independent error whose variance is `noise` times sigma^2.
        """
        data, pooled = self.data, self.pooled
        centre, error = pooled.centre, 1 / pooled.weight + new * self.ratios
        if j is not None:
            centre, error = data.shrunk(j, self.ratios, pooled)
        df, square = np.inf, data.variance(pooled)
        if not data.known:
            df = data.n - self.spent
            square = square * ((data.n - 1) / df)
        return blend(df, data.origin + centre, np.sqrt(square * (error + noise)), self.weights)

    def of_within_sd(self) -> Transformed:
        """Return the law of sigma."""
        shape, scale = (self.data.n - 1) / 2, (self.data.within + self.pooled.between) / 2
        if len(self.weights) == 1:
            return root_of(InverseGamma(shape=shape, scale=scale[0]))
        each = InverseGamma(shape=shape, scale=scale)
        return root_of(Mixture(components=each, weights=self.weights))

    def group_means(self) -> Array:
        """Return the mean of every beta_j."""
        total = np.zeros(self.data.count)
        for ratio, weight, *pooled in zip(self.ratios, self.weights, *self.pooled[:3], strict=True):
            total += weight * self.data.shrunk(slice(None), ratio, Pooled(*pooled))[0]
        return self.data.origin + total


def root_of(variance: Any) -> Transformed:
    """Return the distribution of a standard deviation from that of the variance."""
    return Transformed(variance, np.sqrt, np.square, lambda sd: 2 * sd)
