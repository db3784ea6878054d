"""A filtered series, from which to update, forecast and look back."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bothways import inputs
from bothways.arrays import Array, Real
from bothways.display import Table
from bothways.display.formatting import figure
from bothways.distributions import InverseGamma
from bothways.dynamic import filtering
from bothways.dynamic.arrays import System, Trace
from bothways.dynamic.change import Intervention
from bothways.dynamic.filtering import NOTHING, Start, Totals
from bothways.dynamic.forecast import Forecast
from bothways.dynamic.layout import Layout
from bothways.dynamic.path import Path, times
from bothways.dynamic.predictors import column_names
from bothways.dynamic.states import Smoothed, States
from bothways.dynamic.stretch import Stretch
from bothways.dynamic.timeline import Timeline, index_of, read_series, times_of
from bothways.errors import InputError, NoAnswerError
from bothways.lazy import cached_property

MOST_STEPS = 1_000_000


class Run(States):
    """The states at each time, given the data up to then. It cannot be changed.

    With a_t = G m_{t-1}, R_t = G C_{t-1} G' + W_t, f_t = F_t' a_t and Q_t = F_t' R_t F_t + V,
    the gain A_t = R_t F_t / Q_t gives m_t = a_t + A_t (y_t - f_t) and C_t = R_t - A_t A_t' Q_t.

    >>> from bothways import Trend
    >>> run = Trend(V=1, W=1).start().update(4)
    >>> run.update(7).state, run.state
    (Normal(mean=6, variance=0.666667), Normal(mean=4, variance=1))
    """

    _kind = "Filtered"
    _system: System
    _pieces: tuple[Trace, ...]  # the history, in stretches of falling length
    _earlier: Totals  # from before the latest data
    _latest: Trace | None
    _climbs: Array | None  # what `Stretch.climbed` last returned

    def __init__(
        self,
        layout: Layout,
        system: System,
        timeline: Timeline,
        series: Sequence[Any] | None = None,
        pieces: tuple[Trace, ...] = (),
        earlier: Totals = NOTHING,
        latest: Trace | None = None,
        climbs: Array | None = None,
    ) -> None:
        self.__dict__.update(
            _layout=layout, _system=system, _timeline=timeline, _series=series,
            _pieces=pieces, _earlier=earlier, _latest=latest, _climbs=climbs,
        )  # fmt: skip

    @classmethod
    def before_data(cls, layout: Layout) -> "Run":
        """Return the run at time 0."""
        return cls(layout, layout.system({}), Timeline())

    def extend(
        self,
        y: Any,
        *,
        x: Any = None,
        interventions: Mapping[Any, Any] | None = None,
        weights: Any = None,
    ) -> "Run":
        """Return the run after more data, given as to `filter`. `x` holds any new predictors."""
        values = read_series(y)
        series: Any = (column_names(y) or range(values.shape[1])) if values.ndim == 2 else None
        values = values.reshape(len(values) if values.ndim else 1, -1)
        before = self._timeline
        if self._pieces:
            values, series = self._matched(values, column_names(y)), self._series
        elif isinstance(name := getattr(y, "name", None), str) and name:
            before = Timeline(name=name)
        stretch = Stretch.read(self._layout, before, values, times_of(y), x, interventions, weights)
        return self._after(stretch, series)

    def update(
        self, y: Any, *, x: Any = None, intervention: Intervention | None = None, weight: Any = None
    ) -> "Run":
        """Return the run after one more observation, or one for each series. NaN is missing.

        The work does not grow with the history, until that is asked for.
        """
        values, names = read_series(y), index_of(y)
        if values.ndim > 1 or (values.size > 1 and self._pieces and self._series is None):
            raise InputError(f"y has shape {values.shape}, but update takes one time. Use extend.")
        names = None if names is None else list(names)
        series: Any = (names or range(values.size)) if values.size > 1 else None
        values = values.reshape(1, -1)
        if self._pieces:
            values, series = self._matched(values, names), self._series
        stretch = Stretch.read(self._layout, self._timeline, values, None, x, None, weight)
        if intervention is not None:
            inputs.instance(intervention, "intervention", Intervention, "a bw.Intervention")
            stretch = stretch._replace(changes={0: intervention})
        return self._after(stretch, series)

    def forecast(
        self,
        steps: int = 1,
        *,
        x: Any = None,
        interventions: Mapping[Any, Any] | None = None,
        weights: Any = None,
    ) -> Forecast:
        """Forecast the next observations, by filtering on as if they were missing."""
        steps, count = inputs.whole(steps, "steps", 1, MOST_STEPS), len(self._series or [0])
        filtering.require_room(steps, count, len(self.states))
        missing = np.full((steps, count), np.nan)
        stretch = Stretch.read(
            self._layout, self._timeline, missing, None, x, interventions, weights
        )
        _, trace, sound = stretch.filtered(self._system, self._start, self._layout.noise.V)
        if not sound:
            raise stretch.failure(trace)
        if np.isinf(trace.Q).any():
            raise NoAnswerError(
                "The data do not yet determine the states that this forecast needs. Use more data, "
                "or give m0 and C0. Look too for a season never seen, or a predictor never varied."
            )
        self._require_scale()
        (scale, df), data = self._last, self._observations if self._pieces else None
        laws = trace.f, scale * trace.Q, np.broadcast_to(df, missing.shape)
        where = stretch.timeline, self._series, data
        links = trace, self._layout.G, np.broadcast_to(scale, count)
        return Forecast("Forecast", "predictive", *laws, *where, *links)

    def smooth(self) -> Smoothed:
        """Return the states at each time given all the data, with the W_t that the filter used."""
        return Smoothed(self, filtering.smoothed(self._system, self._trace), self._last)

    def series(self, name: Any) -> "Run":
        """Return the run of one of many series, by its column's name or else its position."""
        if self._series is None or name not in self._series:
            known = "only one" if self._series is None else f"{list(self._series[:8])} and so on"
            raise InputError(f"There is no series {name!r}: the run has {known}.")
        s, whole = self._series.index(name), self._trace
        own = {
            k: v[:, s : s + 1].copy()
            for k, v in whole._asdict().items()
            if k not in ("F", "regimes")
        }
        trace, climbs = whole._replace(**own), None if self._climbs is None else self._climbs[[s]]
        model = self._layout, self._system, self._timeline
        return Run(*model, pieces=(trace,), latest=trace, climbs=climbs)

    @property
    def state(self) -> Any:
        """The states' joint distribution now."""
        means, factors, _ = self._start
        latest = factors.reshape(-1, factors.shape[-1])[-1:]
        scale, df = map(np.atleast_1d, self._last)
        return self._joint(np.atleast_2d(means), latest, scale, df)

    @property
    def loglik(self) -> Real:
        """The sum of log p(y_t | the past), for each series.

        It leaves out missing values and, after a diffuse start, the observations that had no
        forecast: one for each diffuse state. An unknown V is integrated out, by default against
        1 / V. So compare only models with the same diffuse states and the same prior for V.
        """
        totals, noise = self._totals, self._layout.noise
        if noise.V is None:
            self._require_scale(totals.count > 0)
        if self._series is None:
            totals = Totals(*np.ravel(totals).tolist())
            return float(totals.log_likelihood(noise))
        return totals.log_likelihood(noise)

    @property
    def V(self) -> Any:
        """The posterior of V, 1 / V ~ G(n_t / 2, n_t s_t / 2); or V itself, if it is known."""
        if self._layout.noise.V is not None:
            return self._layout.noise.V
        self._require_scale()
        scale, df = map(self._each, self._last)
        return InverseGamma(shape=df / 2, scale=df * scale / 2)

    @property
    def s(self) -> Array:
        """The estimate s_t of V at each time. It is infinite until the data say something of V."""
        V = self._layout.noise.V
        return self._shaped(self._learned[0] * (1 if V is None else V))

    @cached_property
    def one_step(self) -> Path:
        """The forecast of each observation from those before it."""
        trace, first = self._trace, NOTHING.scale(self._layout.noise)
        scale, df = (
            np.vstack([np.full_like(v[0], start), v[:-1]])
            for v, start in zip(self._learned, first, strict=True)
        )
        where = self._timeline, self._series, self._observations
        return Path("One-step forecast", "predictive", trace.f, times(scale, trace.Q), df, *where)

    @cached_property
    def errors(self) -> Array:
        """The one-step errors, each over its forecast's scale; NaN where there was none."""
        path = self.one_step
        with np.errstate(invalid="ignore"):
            return self._shaped(
                path._known((self._trace.y - path._location) / np.sqrt(path._square))
            )

    def table(self) -> Table:
        """Return the states now, with what is known of V and the log-likelihood."""
        if not self._pieces:
            return Table([(name,) for name in self.states], ["State"], title="No data yet")
        missing, noise = np.isnan(self._trace.y), self._layout.noise
        notes = [f"{len(missing)} times, {missing.sum()} missing. {noise}."]
        if self._series is None and self._last[0] < np.inf:
            if noise.V is None:
                s, df = map(self._each, self._last)
                notes[0] += f" Its estimate is {figure(s, 4)}, on {df:g} degrees of freedom."
            unused = int((~missing).sum() - self._each(self._totals.count))
            without = f", leaving out {unused} with no forecast" * bool(unused)
            notes.append(f"Log-likelihood {self.loglik:.2f}{without}.")
        return self._table_at(-1, notes)

    @cached_property
    def _trace(self) -> Trace:
        if not self._pieces:
            raise NoAnswerError("The run has no data yet. Give it some with update(y).")
        return filtering.joined(self._pieces)

    @property
    def _moments(self) -> tuple[Array, Array]:
        return self._trace.means[2:], self._trace.factors[2:]

    @cached_property
    def _learned(self) -> tuple[Array, Array]:
        scale, df = Totals.each(self._trace).scale(self._layout.noise)
        return np.broadcast_to(scale, self._trace.y.shape), np.broadcast_to(df, self._trace.y.shape)

    @cached_property
    def _totals(self) -> Totals:
        return self._earlier if self._latest is None else self._earlier.plus(self._latest)

    @property
    def _last(self) -> tuple[Real, Real]:
        noise = self._layout.noise
        return (self._totals if noise.V is None else NOTHING).scale(noise)

    @property
    def _start(self) -> Start:
        layout = self._layout
        return Start.after(self._pieces[-1]) if self._pieces else Start(layout.m0, layout.start, 0)

    def _require_scale(self, among: Real = True) -> None:
        if np.any(np.isinf(self._last[0]) & among):
            raise NoAnswerError(
                "The data say nothing of V: there are too few, or the model fits them exactly. "
                "Give V, or a prior for it with n0 and s0."
            )

    def _each(self, values: Real) -> Real:
        return np.asarray(values).item() if self._series is None else np.array(values)

    def _paths(self) -> dict[str, Path]:
        return {"forecast": self.one_step} | super()._paths()

    def _matched(self, values: Array, names: list[Any] | None) -> Array:
        """Return new data with its columns in the order of the old."""
        count = len(self._series or [0])
        if values.shape[1] != count:
            raise InputError(f"y holds {values.shape[1]} series, but the run has {count}.")
        if names is None or not isinstance(self._series, list) or names == self._series:
            return values
        if set(names) != set(self._series):
            raise InputError(f"y has the series {names[:8]}, but the run has {self._series[:8]}.")
        places = {name: s for s, name in enumerate(names)}
        return values.take([places[name] for name in self._series], axis=1)

    def _after(self, stretch: Stretch, series: Sequence[Any] | None) -> "Run":
        layout, climbs = self._layout, None
        system, trace, sound = stretch.filtered(self._system, self._start, layout.noise.V)
        if layout.can_run_away:
            climbs = stretch.climbed(trace, self._climbs)
        if not sound:
            raise stretch.failure(trace)
        # Joining only stretches of like length copies each time about log T times in all.
        pieces = (*self._pieces, trace)
        while len(pieces) > 1 and len(pieces[-2].y) < 2 * len(pieces[-1].y):
            pieces = (*pieces[:-2], filtering.joined(pieces[-2:]))
        return Run(layout, system, stretch.timeline, series, pieces, self._totals, trace, climbs)
