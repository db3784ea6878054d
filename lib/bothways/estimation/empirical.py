"""The empirical distribution function, and a confidence band for the true one."""

from typing import Any

import numpy as np

from bothways import inputs
from bothways.arrays import Array, Real, plain
from bothways.display import Band, Line, Panel, Scene, Table
from bothways.display.formatting import figure, percent
from bothways.display.layers import Layer
from bothways.display.shown import Shown
from bothways.distributions import Distribution, Finite
from bothways.lazy import cached_property

_MOST_STEPS = 1000  # in a picture


class Empirical(Shown):
    """The empirical distribution of a sample.

    F(t) is estimated by the share of the sample that is at most t.

    By the Dvoretzky-Kiefer-Wolfowitz inequality, with probability at least `level` the true F
    lies within `margin` = sqrt(log(2 / (1 - level)) / 2n) of the estimate at every t at once.

    >>> sample = Empirical([3, 1, 4, 1, 5])
    >>> sample.cdf(3), round(sample.margin, 4)
    (0.6, 0.6074)
    """

    def __init__(
        self, x: Any, *, level: float = 0.95, nan_policy: inputs.NanPolicy = "raise"
    ) -> None:
        self.values: Array = np.sort(inputs.sample(x, "x", nan_policy=nan_policy))
        self.values.flags.writeable = False
        self.n, self.level = len(self.values), inputs.level(level)
        self.margin = float(np.sqrt(np.log(2 / (1 - self.level)) / (2 * self.n)))

    @cached_property
    def distribution(self) -> Finite:
        """The distribution that gives each observation probability 1/n: for quantiles or draws."""
        return Finite(values=self.values)

    def cdf(self, t: Real) -> Real:
        """Return the share of the sample that is at most t."""
        t = inputs.numbers(t, "t", inputs.EXTENDED)
        return plain(np.searchsorted(self.values, t, side="right") / self.n)

    def band(self, t: Real) -> tuple[Real, Real]:
        """Return the lower and upper edges of the confidence band at t."""
        share = self.cdf(t)
        return plain(np.maximum(share - self.margin, 0)), plain(np.minimum(share + self.margin, 1))

    def distance(self, law: Distribution) -> float:
        """Return the largest gap from a distribution function. Up to `margin` is in the band."""
        inputs.instance(law, "law", Distribution, "a distribution of one quantity")
        law.require_single("distance")
        sides = np.append(np.nextafter(self.values, -np.inf), self.values)
        return float(np.abs(self.cdf(sides) - law.cdf(sides)).max())

    def layers(self, over: tuple[float, float] | None = None) -> list[Layer]:
        """Return the band and the staircase, across a range that by default holds the sample."""
        pad = np.ptp(self.values) / 10 or abs(self.values[0]) or 1
        over = (self.values[0] - pad, self.values[-1] + pad) if over is None else over
        low, high = inputs.bounds(over, "over")
        jumps = self.values[:: -(-self.n // _MOST_STEPS)]
        corners = np.unique(np.append(jumps, [self.values[-1], low, high]).clip(low, high))
        x, held = np.repeat(corners, 2)[1:], np.repeat(corners, 2)[:-1]
        return [
            Band(x, *self.band(held), role="frequentist", label=f"{percent(self.level)} band"),
            Line(x, self.cdf(held), role="data", label="Empirical"),
        ]

    def table(self) -> Table:
        """Return the estimate and the band at a few of the observations."""
        points = np.unique(self.values[np.linspace(0, self.n - 1, 5).round().astype(int)])
        rows = [[figure(t, 4, np.ptp(points)), self.cdf(t), *self.band(t)] for t in points]
        note = f"The {percent(self.level)} band is the estimate ± {self.margin:.3g}, for all t."
        title = f"Empirical distribution of a sample of {self.n:,}"
        return Table(rows, ["t", "F(t)", "Lower", "Upper"], title=title, notes=[note], digits=3)

    def scene(self) -> Scene:
        """Return the picture as data."""
        panel = Panel(self.layers(), xlabel="t", ylabel="share at most t", ylim=(0, 1.02))
        return Scene(panel, description="The empirical distribution function, inside its band.")
