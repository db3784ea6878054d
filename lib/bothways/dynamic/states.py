"""The distribution of the states at every time, whether filtered or smoothed."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from bothways import inputs
from bothways.arrays import Array
from bothways.display import Scene, Table
from bothways.display.shown import Shown
from bothways.distributions import MultivariateNormal, MultivariateStudentT
from bothways.dynamic import filtering
from bothways.dynamic.arrays import Trace
from bothways.dynamic.layout import Layout
from bothways.dynamic.path import MOST_ROWS, Path, inflation, law_of, summary, times
from bothways.dynamic.timeline import Timeline
from bothways.errors import InputError, NoAnswerError
from bothways.lazy import cached_property
from bothways.results.sides import Fixed

if TYPE_CHECKING:
    import pandas as pd

_UNSCALED = np.ones((1, 1))


class States(Fixed, Shown):
    """Normal if V is known, and Student t if it is learned.

    Arrays have time on their first axis, then the series if there are many, then the states. A
    state that the data do not yet determine has infinite variance. Its mean, and the zeros beside
    that variance, are only placeholders.
    """

    _kind: str
    _layout: Layout
    _timeline: Timeline
    _series: Sequence[Any] | None

    @property
    @abstractmethod
    def _trace(self) -> Trace:
        """The data, and what the filter found."""

    @property
    @abstractmethod
    def _moments(self) -> tuple[Array, Array]:
        """The means and the factors."""

    @property
    @abstractmethod
    def _learned(self) -> tuple[Array, Array]:
        """s_t and n_t, of shape (T, n). If V is known they are 1 and infinity."""

    @property
    def states(self) -> tuple[str, ...]:
        """The names of the states."""
        return self._layout.states

    @property
    def index(self) -> "pd.Index":
        """The labels of the times."""
        return self._timeline.labels()

    @cached_property
    def mean(self) -> Array:
        """The states' mean at each time."""
        return self._shaped(self._in_order(self._moments[0], 1))

    @cached_property
    def cov(self) -> Array:
        """The states' covariance matrix at each time.

        With V learned it is `scale_matrix` times df / (df - 2), and so infinite while df <= 2.
        """
        if self._layout.noise.V is not None:
            return self._matrices(_UNSCALED)
        return self._matrices(times(inflation(self._learned[1]), self._learned[0]))

    @cached_property
    def scale_matrix(self) -> Array:
        """The matrix of the Student t at each time: the textbook's s_t C_t."""
        return self._matrices(self._learned[0].copy())

    @property
    def df(self) -> Array:
        """The degrees of freedom n_t, which are infinite if V is known."""
        return self._shaped(self._learned[1])

    def path(self, name: str = "signal") -> Path:
        """Follow one state, or one block's part of F_t' theta_t, or by default all of it."""
        layout, F = self._layout, self._trace.F
        blocks = [block.name for block in layout.blocks]
        inputs.choice(name, "name", dict.fromkeys(["signal", *blocks, *self.states]))
        if name in self.states:
            F = np.broadcast_to(
                np.eye(len(layout.G))[layout.back[self.states.index(name)]], F.shape
            )
        elif name in blocks:
            F = F * np.isin(np.arange(len(layout.G)), layout.states_of(name))
        (means, factors), (scale, df) = self._moments, self._learned
        mean, square = np.einsum("tsi,ti->ts", means, F), filtering.variances_along(factors, F)
        data = self._observations if name in ("signal", "level", "trend") else None
        label = f"{self._kind} {name}"
        return Path(
            label, "posterior", mean, times(scale, square), df, self._timeline, self._series, data
        )

    def at(self, time: Any) -> Any:
        """Return the states' joint distribution at one time: a label, or else a position."""
        t = self._timeline.position(time)
        (means, factors), (scale, df) = self._moments, self._learned
        return self._joint(means[t], factors[t], scale[t], df[t])

    def to_frame(self, level: float = 0.95) -> "pd.DataFrame":
        """Return the mean, sd and interval of the signal and of each state, by time."""
        import pandas as pd

        paths = self._paths()
        return pd.concat({name: path.to_frame(level) for name, path in paths.items()}, axis=1)

    def scene(self, *names: str, level: float = 0.95) -> Scene:
        """Return the picture as data: the signal among the data, or a panel for each of `names`."""
        if len(names) < 2:
            return self.path(*names).scene(level)
        self._require_one_series("A panel for each name")
        panels = (self.path(name).panel(level) for name in names)
        return Scene(
            *panels, description=f"{self._kind} {', '.join(names)} through time.", columns=1
        )

    def _observations(self) -> Array:
        return self._trace.y

    def _paths(self) -> dict[str, Path]:
        return {name: self.path(name) for name in ("signal", *self.states)}

    def _table_at(self, t: int, notes: list[str]) -> Table:
        """Return the table of the states at one time, or of each series' signal at the last."""
        if self._series is not None:
            table = self.path().table()
            table.notes += notes
            return table
        (means, factors), (scale, df) = self._moments, self._learned
        mean = self._in_order(means[t, 0], 1)
        squares = np.diag(self._matrix(factors[t], scale[t]))
        rows = [
            (name, *summary(mean[k], squares[k], df[t, 0]))
            for k, name in enumerate(self.states[:MOST_ROWS])
        ]
        hidden = [f"{len(mean) - len(rows)} more in to_frame()."] * (len(mean) > len(rows))
        title = f"{self._kind} states at time {self.index[[t]].astype(str)[0]}"
        return Table(
            rows, ["State", "Mean", "sd", "95% interval"], title=title, notes=hidden + notes
        )

    def _joint(self, means: Array, factors: Array, scale: Array, df: Array) -> Any:
        self._require_one_series("A joint distribution")
        mean = self._in_order(means[0], 1)
        matrix = self._matrix(factors, scale)
        marginals = law_of(mean, np.diag(matrix), df[0])
        if len(mean) == 1:
            return law_of(mean[0], matrix[0, 0], df[0])
        try:
            if df[0] == np.inf:
                return MultivariateNormal(mean=marginals.mean(), covariance=matrix)
            return MultivariateStudentT(df=df[0], location=mean, scale_matrix=matrix)
        except InputError:
            raise NoAnswerError(
                "The states are perfectly correlated, so they have no joint density. Use .cov, or "
                ".path(name) for one of them."
            ) from None

    def _require_one_series(self, what: str) -> None:
        if self._series is not None:
            raise InputError(f"{what} needs one series. Choose it first, with run.series(name).")

    def _matrix(self, factors: Array, scale: Array) -> Array:
        """Return the first series' matrix, from the factors at one time."""
        return self._in_order(filtering.matrices(factors[None], np.array([scale]))[0, 0], 2)

    def _matrices(self, scales: Array) -> Array:
        return self._shaped(self._in_order(filtering.matrices(self._moments[1], scales), 2))

    def _in_order(self, values: Array, axes: int) -> Array:
        """Put the states, which lie along the last `axes` axes, in the user's order."""
        if self._layout.reordered:
            for axis in range(axes):
                values = values.take(self._layout.back, axis=-1 - axis)
        return values

    def _shaped(self, values: Array) -> Array:
        """Return a read-only view, without the axis for series if there is only the one."""
        view = values[:, 0] if self._series is None else values.view()
        view.setflags(write=False)
        return view


class Smoothed(States):
    """The states at every time, given all the data. `Run.smooth` makes it."""

    _kind = "Smoothed"
    _found: tuple[Trace, tuple[Array, Array], tuple[Any, Any]]

    def __init__(self, run: States, moments: tuple[Array, Array], learned: tuple[Any, Any]) -> None:
        self.__dict__.update(
            _layout=run._layout, _timeline=run._timeline, _series=run._series,
            _found=(run._trace, moments, learned),
        )  # fmt: skip

    def table(self) -> Table:
        """Return the states at the first time, where hindsight adds most."""
        return self._table_at(0, [])

    @property
    def _trace(self) -> Trace:
        return self._found[0]

    @property
    def _moments(self) -> tuple[Array, Array]:
        return self._found[1]

    @cached_property
    def _learned(self) -> tuple[Array, Array]:
        scale, df = (np.broadcast_to(last, self._trace.y.shape) for last in self._found[2])
        return scale, df
