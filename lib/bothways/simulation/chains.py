"""The output of Markov chains, with the checks on whether they have converged."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bothways import inputs
from bothways.arrays import Array, Real
from bothways.display import Line, Panel, Scene
from bothways.display.progress import progress_bar
from bothways.errors import InputError
from bothways.lazy import cached_property
from bothways.likelihood.parameters import Parameters
from bothways.simulation import diagnostics
from bothways.simulation.diagnostics import LEAST_ESS, MOST_RHAT
from bothways.simulation.sample import Sample

MOST_VALUES = 100_000_000  # chains x draws x parameters: 800 MB
FIRST_DRAWS, MOST_DOUBLINGS = 500, 5


class Chains(Sample):
    """Draws kept after warm-up. `draws` has a row for each chain.

    `converged` means R-hat below 1.01, and bulk and tail ESS of at least 400, for every
    parameter. Those checks can show that chains have failed, and never prove that they have not.
    """

    def __init__(self, space: Parameters, method: str, chains: Array, cost: int = 0) -> None:
        super().__init__(space, method, chains.reshape(-1, len(space)), cost=cost)
        self.chains: Array = self.points.reshape(chains.shape)
        self.notes: list[str] = []
        self.problems += self._shortfalls()

    @property
    def draws(self) -> Any:
        """The draws, by chain: an array for the only parameter, or a dict of them."""
        return self.parameters.named(self.chains)

    @property
    def rhat(self) -> Any:
        """R-hat, which compares the spread within chains with the spread of all of them."""
        return self.parameters.named(self._measures["R-hat"])

    @property
    def ess(self) -> Any:
        """The effective sample size in the bulk of each distribution."""
        return self.parameters.named(self._measures["ESS"])

    @property
    def tail_ess(self) -> Any:
        """The effective sample size for the 5% and 95% quantiles."""
        return self.parameters.named(self._measures["tail ESS"])

    def trace(self, *names: str, chains: int = 3) -> Scene:
        """Return trace plots of the parameters named, by default all, for the first few chains."""
        shown = self.chains[: inputs.whole(chains, "chains", 1, 1e6)]
        steps = np.arange(0, shown.shape[1], -(-shown.shape[1] // 1000))
        panels = []
        for name in self.names_to_draw(names):
            series = shown[:, steps, self.parameters.position(name)]
            lines = [_trace_line(steps + 1, values, c) for c, values in enumerate(series)]
            panels.append(Panel(lines, xlabel="draw", ylabel=name, height=160))
        worst = self._measures["R-hat"].max()
        caption = f"{'' if self.converged else 'NOT CONVERGED. '}The largest R-hat is {worst:.3f}."
        return Scene(*panels, description=f"Trace plots of {len(shown)} chains.", caption=caption)

    def to_dict(self) -> dict[str, Array]:
        """Return each parameter's draws, with axes (chain, draw) and then any of its own."""
        return self.parameters.unpack(self.chains.copy())

    def to_arviz(self) -> Any:
        """Return the draws as the DataTree that ArviZ's plots and summaries take."""
        try:
            from arviz_base import from_dict
        except ImportError:
            raise ImportError("to_arviz needs the package arviz-base: the extra `arviz`.") from None
        return from_dict({"posterior": self.to_dict()})

    @cached_property
    def _measures(self) -> dict[str, Array]:
        return {
            "ESS": diagnostics.ess(self.chains),
            "tail ESS": diagnostics.ess(self.chains, "tail"),
            "R-hat": diagnostics.rhat(self.chains),
        }

    def _shortfalls(self) -> list[str]:
        rhat, found = self._measures["R-hat"], []
        ess = np.minimum(self._measures["ESS"], self._measures["tail ESS"])
        if rhat.max() >= MOST_RHAT:
            name = self.names[rhat.argmax()]
            found.append(f"R-hat is {rhat.max():.3f} for {name}, and should be below {MOST_RHAT}.")
        if ess.min() < LEAST_ESS:
            name = self.names[ess.argmin()]
            found.append(f"The ESS is {ess.min():.0f} for {name}, and should reach {LEAST_ESS}.")
        return found

    def _errors(self, values: Array) -> Array:
        return diagnostics.mcse(values.reshape(*self.chains.shape[:2], -1))

    def _diagnostics(self) -> dict[str, Array]:
        measures = {key: self._measures[key] for key in ("ESS", "R-hat")}
        return {"MCSE": self._errors(self.points)} | measures

    def _notes(self) -> list[str]:
        return ["{:,} chains of {:,} draws. ".format(*self.chains.shape[:2]) + " ".join(self.notes)]


def _trace_line(steps: Array, values: Array, chain: int) -> Line:
    role = ("first", "second", "third")[chain % 3]
    label = f"Chain {chain + 1}" if chain < 3 else ""
    return Line(steps, values, role=role, dash="solid", faint=True, label=label)


def run_chains(
    advance: Callable[[], Array],
    summarise: Callable[[Array], Any],
    shape: tuple[int, int],
    draws: int | None,
    label: str,
    progress: bool,
) -> Any:
    """Collect `draws` states of the chains. With None, keep doubling until the checks pass."""
    room = MOST_VALUES // (shape[0] * shape[1])
    if (length := FIRST_DRAWS if draws is None else inputs.whole(draws, "draws", 8, 1e8)) > room:
        raise InputError(
            f"{shape[0]} chains of {length:,} draws of {shape[1]} values pass the limit of "
            f"{MOST_VALUES:,} numbers. Use fewer chains or draws."
        )
    states: Real = np.empty((shape[0], 0, shape[1]))
    with progress_bar(label, length, progress) as bar:
        for _ in range(1 + MOST_DOUBLINGS):
            done, bar.total = states.shape[1], length
            states = np.concatenate([states, np.empty((shape[0], length - done, shape[1]))], axis=1)
            for step in range(done, length):
                states[:, step] = advance()
                bar.update()
            result, length = summarise(states), 2 * length
            if draws is not None or result.converged or length > room:
                break
    return result
