"""A dynamic linear model: blocks that add."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np

from bothways import inputs
from bothways.arrays import Array, Seed, frozen
from bothways.display import Table
from bothways.dynamic import choosing
from bothways.dynamic.block import MOST_STATES, Block, Noise, Options
from bothways.dynamic.change import DISCOUNT
from bothways.dynamic.layout import Layout, side_by_side
from bothways.dynamic.run import Run
from bothways.dynamic.surface import Surface
from bothways.errors import InputError
from bothways.inputs.numbers import require
from bothways.lazy import cached_property
from bothways.results import Comparison, IntervalKind, Settings
from bothways.results.sides import Fixed

_OF_THE_NOISE = "V", "n0", "s0", "power"


class DLM(Fixed):
    """A dynamic linear model, whose states drift over time.

    y_t = F_t' theta_t + N(0, V) and theta_t = G theta_{t-1} + N(0, W_t).

    `F` is a vector, or has a row for each time. `Trend`, `Seasonal` and `Regression` fill in `F`
    and `G` for you, and `+` joins blocks into one model. Every block takes these settings.

    How its states change, by one of the following. With none, they follow G exactly.

    - `discount`: W_t = (1 / discount - 1) P_t, where P_t is the block's part of G C_{t-1} G'.
      Through missing values and into forecasts, W is held at its first value. Low discounts in
      several blocks can make the variances grow without limit, and the filter then says so.
    - `W`: a matrix or a list of variances, in the data's units. It needs V.
    - `ratio`: W / V, which is the textbook's W. V can then be learned.

    Its start. `m0` and `C0` are the mean and variance at time 0, in the data's units. Without
    them the start is exactly diffuse. The observations that are spent on determining the states
    cannot tell the blocks apart, so at those times the largest discount serves for all.

    The observations' variance, which one block sets for the whole model.

    - `V`, if it is known. Otherwise it is learned, from the prior 1 / V ~ G(n0 / 2, n0 s0 / 2) or
      by default from the reference prior.
    - `power`: the variance law V_t = V |f_t|^power, where f_t is the forecast of y_t (or y_t
      itself, while there is no forecast).

    `name` names the block. For `fit`, a `discount`, `W` or any variance in `W` can be "unknown".

    >>> run = DLM(F=1, G=1, V=1, W=0.5, m0=0, C0=0.5).filter([2, 3])
    >>> run.mean.ravel(), run.cov.ravel()
    (array([1., 2.]), array([0.5, 0.5]))
    """

    blocks: tuple[Block, ...]
    noise: Noise
    _of_the_noise: dict[str, Any]

    def __init__(
        self, *, F: Any, G: Any, states: Sequence[str] | None = None, **options: Unpack[Options]
    ) -> None:
        G, F = np.atleast_2d(inputs.numbers(G, "G")), np.atleast_1d(inputs.numbers(F, "F"))
        require(np.abs(G), "The size of G", inputs.between(1e-150, 1e150), skip=G == 0)
        size = inputs.whole(len(G), "The number of rows in G", 1, MOST_STATES)
        if G.shape != (size, size) or F.ndim > 2 or F.shape[-1] != size or not F.size:
            raise InputError(
                f"G has shape {G.shape} and F has {F.shape}, but G must be square, and F must "
                "have one entry for each row of G, or a row of such entries for each time."
            )
        name = options.get("name", "state")
        if states is None:
            states = [f"{name}_{k + 1}" for k in range(size)]
        elif not isinstance(states, list | tuple) or len(states) != size:
            raise InputError(f"states is {states!r}, but it must be a list of {size} names.")
        self._begin(
            F[0] if F.shape == (1, size) else F, G, list(map(str, states)), None, name, options
        )

    def __add__(self, other: "DLM") -> "DLM":
        if not isinstance(other, DLM):
            return NotImplemented
        for name in self._of_the_noise.keys() & other._of_the_noise.keys():
            raise InputError(
                f"Two blocks give {name}. It belongs to the whole model: give it once."
            )
        return _assembled(self.blocks + other.blocks, self._of_the_noise | other._of_the_noise)

    @property
    def states(self) -> tuple[str, ...]:
        """The names of the states."""
        return tuple(state for block in self.blocks for state in block.states)

    @property
    def G(self) -> Array:
        """The evolution matrix."""
        return side_by_side([block.G for block in self.blocks])

    @property
    def F(self) -> Array:
        """The observation vector, or a row for each time if there are predictors."""
        count = min((len(block.F) for block in self.blocks if block.F.ndim == 2), default=0)
        rows = [
            b.F[:count] if b.F.ndim == 2 else np.tile(b.F, (count, 1) if count else 1)
            for b in self.blocks
        ]
        return frozen(np.concatenate(rows, axis=-1))

    @cached_property
    def unknowns(self) -> tuple[str, ...]:
        """The names of the settings that `fit` would choose."""
        names = [name for block in self.blocks for name in block.unknowns]
        in_units = any(len(block.weights) and not block.relative for block in self.blocks)
        return ("V", *names) if in_units and self.noise.V is None else tuple(names)

    def filter(
        self, y: Any, *, interventions: Mapping[Any, Any] | None = None, weights: Any = None
    ) -> Run:
        """Return the state at each time, given the data up to then.

        `y` is a series, with NaN where a value is missing, or a table with a column for each of
        many series. Its rows count as equally spaced, so regular times with some left out are
        refused. `interventions` maps times to an `Intervention`: by label if `y` is from pandas,
        and otherwise by position from 0. With `weights`, observation t has variance V / weights[t].
        """
        return self.start().extend(y, interventions=interventions, weights=weights)

    def start(self) -> Run:
        """Return a run that has seen no data, to `update` one observation at a time."""
        return self._empty_run

    def fit(
        self,
        y: Any,
        *,
        interventions: Mapping[Any, Any] | None = None,
        weights: Any = None,
        prior: Any = None,
        level: float = 0.95,
        interval: IntervalKind = "equal-tailed",
        rng: Seed = None,
    ) -> Comparison:
        """Choose the "unknown" settings both ways: by maximum likelihood, beside their posterior.

        `prior` is a dict, by the names in `unknowns`. By default a discount is uniform, and each
        variance's square root is half-t on 3 degrees of freedom, scaled by the changes in `y`.
        `given` puts estimates into the model. The result's `.predict(steps)` sets the plug-in
        forecast beside the one that averages over the posterior.

        >>> from bothways import Trend, datasets
        >>> flow = datasets.nile()
        >>> Trend(W="unknown").fit(flow).frequentist.estimate.round().to_dict()
        {'V': 15099.0, 'W_level': 1469.0}
        """
        settings = Settings.read(level, interval, None, "two-sided", prior, None)
        surface = Surface(self.blocks, self.noise, self.unknowns, y, interventions, weights)
        return Comparison(choosing.analysis(surface, settings, rng))

    def given(self, values: Any = None, /, **named: float) -> "DLM":
        """Return the model with unknown settings filled in, from a fit's estimates or by name.

        >>> from bothways import Trend
        >>> Trend(discount="unknown").given(0.9).blocks[0].discount
        0.9
        """
        if values is not None and not hasattr(values, "keys"):
            if len(self.unknowns) != 1:
                raise InputError(f"Give the values by name. The unknowns are {self.unknowns}.")
            values = {self.unknowns[0]: values}
        checked = {}
        for name, value in (named if values is None else dict(values) | named).items():
            inputs.choice(name, "An unknown setting's name", self.unknowns)
            domain = DISCOUNT if name.startswith("discount") else inputs.NON_NEGATIVE
            checked[name] = inputs.number(value, name, domain)
        blocks = tuple(block.given(checked) for block in self.blocks)
        noise = {"V": checked["V"]} if "V" in checked else {}
        return _assembled(blocks, self._of_the_noise | noise)

    def table(self) -> Table:
        """Return the table that this model shows."""
        rows = [
            (
                b.name,
                len(b.states),
                b.describe(),
                "diffuse" if b.start[0, 0] == np.inf else "m0, C0",
            )
            for b in self.blocks
        ]
        header = "Block", "States", "Change", "Start"
        note = "V is unknown" if "V" in self.unknowns else str(self.noise)
        return Table(rows, header, title="Dynamic linear model", notes=[f"{note}."])

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()

    @cached_property
    def _empty_run(self) -> Run:
        if any(block.unknowns for block in self.blocks):
            raise InputError(
                f"The model leaves {', '.join(self.unknowns)} unknown. Choose values with "
                "model.fit(y), and put them in with model.given(...)."
            )
        return Run.before_data(Layout(self.blocks, self.noise))

    def _begin(
        self,
        F: Array,
        G: Array,
        states: Sequence[str],
        driven: int | None,
        name: str,
        options: Mapping[str, Any],
    ) -> None:
        for key in options:
            inputs.choice(key, "A setting's name", Options.__annotations__)
        own = {"name": name} | {k: v for k, v in options.items() if k not in _OF_THE_NOISE}
        shared = {k: options[k] for k in _OF_THE_NOISE if options.get(k) is not None}
        self._join((Block.read(F, G, states, driven, **own),), shared)

    def _join(self, blocks: tuple[Block, ...], of_the_noise: dict[str, Any]) -> None:
        self._hold(blocks=blocks, noise=Noise.read(**of_the_noise), _of_the_noise=of_the_noise)
        inputs.whole(len(self.states), "The number of states", 1, MOST_STATES)
        for what, names in ("blocks", [block.name for block in blocks]), ("states", self.states):
            if len(set(names)) < len(names):
                raise InputError(
                    f"Two {what} are called {Counter(names).most_common(1)[0][0]!r}. Give each "
                    "block its own name=, and each predictor its own column name."
                )


def _assembled(blocks: tuple[Block, ...], of_the_noise: dict[str, Any]) -> DLM:
    model = object.__new__(DLM)
    model._join(blocks, of_the_noise)
    return model
