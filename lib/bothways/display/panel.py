"""One set of axes and what is drawn on it."""

from collections.abc import Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from bothways import inputs
from bothways.display.axis import Axis
from bothways.display.formatting import text
from bothways.display.layers import Layer, Mark, as_days
from bothways.lazy import cached_property


@dataclass(frozen=True, eq=False)
class Panel:
    """Layers, drawn in order, on labelled axes.

    Give `xlim` and `ylim` to hold the axes still; None, for either or for one end, follows the
    data. Ticks can be a list, a dict {position: name}, "whole", "positive", or "dates" if the
    layers were given dates. `square` makes the plot as tall as it is wide, `height` is in pixels,
    and `axes=False` suits a diagram.

    >>> from bothways import Normal, Rule, Scene, curve
    >>> layers = [curve(Normal(mean=0, sd=1), (-3, 3)), Rule(x=0)]
    >>> panel = Panel(layers, xlabel="z", ylabel="density")
    >>> scene = Scene(panel, description="The standard normal density, which peaks at 0.")
    """

    layers: Sequence[Layer]
    _: KW_ONLY
    xlabel: str
    ylabel: str
    title: str = ""
    xlim: tuple[float | None, float | None] | None = None
    ylim: tuple[float | None, float | None] | None = None
    xlog: bool = False
    ylog: bool = False
    xticks: Any = None
    yticks: Any = None
    square: bool = False
    height: int | None = None
    axes: bool = True

    def __post_init__(self) -> None:
        inputs.instance(self.layers, "layers", Sequence, "a list of layers")
        for layer in self.layers:
            inputs.instance(layer, "A layer", Layer, "a Line, Band, Bars, Points or the like")
        object.__setattr__(self, "layers", tuple(self.layers))
        for name in "xlim", "ylim", "xticks", "yticks":  # they are read only when it is drawn
            object.__setattr__(self, name, copy(getattr(self, name)))
        object.__setattr__(self, "title", text(self.title))
        inputs.switches(xlog=self.xlog, ylog=self.ylog, square=self.square, axes=self.axes)
        if self.height is not None:
            inputs.number(self.height, "height", inputs.between(1, 10_000))
        if isinstance(self.xticks, str) and self.xticks == "dates" and self.xlim is not None:
            ends = inputs.listed(self.xlim, "xlim", "a pair of dates")
            object.__setattr__(self, "xlim", tuple(map(as_days, ends)))

    @cached_property
    def frame(self) -> tuple[Axis, Axis]:
        """The horizontal and vertical axes."""
        unknown = (np.nan, np.nan)
        marks = [mark for layer in self.layers for mark in layer.marks(unknown, unknown)]
        x, y = (np.concatenate([[], *(getattr(mark, side) for mark in marks)]) for side in "xy")
        across = Axis.fit(x, self.xlim, self.xlog, self.xticks, vertical=False)
        in_view = y[~((x < across.low) | (x > across.high))]
        return across, Axis.fit(in_view, self.ylim, self.ylog, self.yticks, vertical=True)

    @cached_property
    def drawn(self) -> list[tuple[str, list[Mark]]]:
        """Each layer's label and marks."""
        limits = [(axis.low, axis.high) for axis in self.frame]
        return [(str(layer.label), layer.marks(*limits)) for layer in self.layers]
