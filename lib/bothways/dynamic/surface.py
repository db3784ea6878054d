"""The log-likelihood of a model's unknown settings, for many values of them at once."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bothways.arrays import Array
from bothways.dynamic.arrays import Trace
from bothways.dynamic.block import Block, Noise
from bothways.dynamic.change import DISCOUNT
from bothways.dynamic.filtering import NOTHING, Start, Totals
from bothways.dynamic.layout import Layout
from bothways.dynamic.stretch import Stretch
from bothways.dynamic.timeline import Timeline, read_series, times_of
from bothways.errors import InputError, NoAnswerError

# Below this, rounding in the filter makes false peaks, each of which a search would explore.
_LEAST_DISCOUNT = 1e-12
_BATCH = 2**18  # numbers held at once


class Surface:
    """Each set of values is filtered as if it were one more series."""

    def __init__(
        self,
        blocks: Sequence[Block],
        noise: Noise,
        names: tuple[str, ...],
        y: Any,
        interventions: Any,
        weights: Any,
    ) -> None:
        if not names:
            raise InputError(
                'The model has nothing to choose. Write discount="unknown" or W="unknown" in a '
                "block. To learn only V, use filter."
            )
        if "V" in names and noise.n0:
            raise InputError(
                "With W in the data's units, give V's prior as fit(prior={\"V\": ...})."
            )
        values = read_series(y)
        if values.ndim != 1:
            raise InputError(f"y has shape {values.shape}, but fit takes one series.")
        self.names, self.noise = names, noise._replace(V=1.0) if "V" in names else noise
        self._discounts = np.array([name.startswith("discount_") for name in names])
        self._floors = np.where(self._discounts, _LEAST_DISCOUNT, -np.inf)
        self.layout = Layout(blocks, self.noise)
        self.stretch = Stretch.read(
            self.layout, Timeline(), values[:, None], times_of(y), None, interventions, weights
        )
        self.observed = values[~np.isnan(values)]
        if len(self.observed) < 2 or not np.ptp(self.observed):
            raise NoAnswerError("y never changes, so it says nothing of how a model should.")

    @np.errstate(all="ignore")  # a search can reach any value
    def log(self, points: Array) -> Array:
        """Return the log-likelihood at each row of `points`; -inf where the filter breaks down."""
        traces = map(self.trace, self._batches(np.maximum(points, self._floors)))
        logs = np.concatenate([NOTHING.plus(each).log_likelihood(self.noise) for each in traces])
        # A discount of 0 leaves no observation a forecast, and an empty sum is no likelihood.
        logs[np.isnan(logs) | ((points < DISCOUNT.low) @ self._discounts)] = -np.inf
        return logs

    def trace(self, points: Array) -> Trace:
        """Filter the data once for each row of `points`."""
        return self._filtered(self.stretch, points, Start(self.layout.m0, self.layout.start, 0))

    def forecasts(self, points: Array, future: Stretch) -> tuple[Array, Array, Totals]:
        """Return f and Q at the end of a later stretch, and the sums, for each row of `points`."""
        parts = []
        for batch in self._batches(points, len(future.y)):
            past = self.trace(batch)
            ahead = self._filtered(future, batch, Start.after(past))
            parts.append((ahead.f[-1], ahead.Q[-1], *NOTHING.plus(past)))
        f, Q, *totals = map(np.concatenate, zip(*parts, strict=True))
        return f, Q, Totals(*totals)

    def _batches(self, points: Array, ahead: int = 0) -> list[Array]:
        size = max(_BATCH // ((len(self.stretch.y) + ahead) * (len(self.layout.G) ** 2 + 6)), 1)
        return [points[i : i + size] for i in range(0, len(points), size)]

    def _filtered(self, stretch: Stretch, points: Array, start: Start) -> Trace:
        values: Mapping[str, Any] = dict(zip(self.names, points.T, strict=True))
        if len(points) > 1:
            stretch = stretch._replace(y=stretch.y.repeat(len(points), axis=1))
        return stretch.filtered(self.layout.system(values), start, values.get("V", self.noise.V))[1]
