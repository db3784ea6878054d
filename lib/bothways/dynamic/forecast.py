"""Forecasts of the next observations, one by one and in total."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bothways import inputs
from bothways.arrays import Array
from bothways.display import Table
from bothways.distributions import MultivariateNormal, MultivariateStudentT, Normal, StudentT
from bothways.dynamic.arrays import Trace
from bothways.dynamic.path import Path, law_of, summary
from bothways.errors import InputError
from bothways.lazy import cached_property

_MOST_JOINT = 2000


@dataclass(frozen=True, eq=False, repr=False)
class Forecast(Path):
    """The predictive distributions of the next observations, which are correlated.

    For i < j, Cov(y_i, y_j) = F_j' G^(j - i) R_i F_i, where R_i is the state's variance at step i.

    >>> from bothways import Trend
    >>> ahead = Trend(V=1, W=0.5).filter([3]).forecast(2)
    >>> ahead.var(), ahead.total()
    (array([2.5, 3. ]), Normal(mean=6, variance=8.5))
    """

    _trace: Trace
    _G: Array
    _scale: Array  # for each series: the estimate of V if it was learned, and otherwise 1

    @cached_property
    def cumulative(self) -> Path:
        """The running total: the sum of the next 1, 2, ... observations."""
        links, carried = self._links(), np.zeros(self._trace.means.shape[1:])
        added = self._trace.Q.copy()
        for j in range(1, len(added)):
            carried = (carried + links[j - 1]) @ self._G.T
            added[j] += 2 * carried @ self._trace.F[j]
        mean, square = self._location.cumsum(axis=0), self._scale * added.cumsum(axis=0)
        return Path("Total", self.role, mean, square, self._df, self._timeline, self._series, None)

    def total(self) -> Normal | StudentT:
        """Return the distribution of the sum of all the observations forecast."""
        path = self.cumulative
        return law_of(*(self._shaped(v)[-1] for v in (path._location, path._square, path._df)))

    def joint(self) -> Any:
        """Return the joint distribution, from which `rvs` draws whole futures of one series."""
        if self._series is not None:
            raise InputError("joint needs one series. Choose it first, with run.series(name).")
        count = inputs.whole(len(self._df), "The number of steps", 1, _MOST_JOINT)
        carried, matrix = self._links()[:, 0], np.diag(self._trace.Q[:, 0])
        for j in range(1, count):
            carried[:j] = carried[:j] @ self._G.T
            matrix[j, :j] = matrix[:j, j] = carried[:j] @ self._trace.F[j]
        mean, matrix, df = self.mean(), self._scale[0] * matrix, self._df[0, 0]
        if df == np.inf:
            return MultivariateNormal(mean=mean, covariance=matrix)
        return MultivariateStudentT(df=df, location=mean, scale_matrix=matrix)

    def table(self) -> Table:
        """Return a row for each time, and one for the total."""
        table, total = super().table(), self.cumulative
        if self._series is None and len(self._df) > 1:
            ends = (v[-1, 0] for v in (total._location, total._square, total._df))
            table.rows.append([f"Total of {len(self._df)}", *summary(*ends)])
        return table

    def _links(self) -> Array:
        """Return R_i F_i. Diffuse directions add nothing, or there would be no forecast."""
        factors = np.zeros((*self._trace.y.shape, *self._G.shape))
        factors[..., np.tri(len(self._G), dtype=bool)] = self._trace.factors[2:]
        directions = np.tril(factors, -1) + np.eye(len(self._G))
        weights = np.nan_to_num(np.diagonal(factors, axis1=2, axis2=3), posinf=0)
        along = weights * np.einsum("tski,ti->tsk", directions, self._trace.F)
        return np.einsum("tsk,tski->tsi", along, directions)
