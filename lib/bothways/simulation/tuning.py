"""What one sweep of Metropolis-Hastings does, and how warm-up tunes it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bothways.arrays import Array
from bothways.display.progress import progress_bar
from bothways.distributions import Distribution, Law
from bothways.errors import InputError
from bothways.lazy import cached_property
from bothways.likelihood.joint_prior import arguments_of
from bothways.likelihood.target import Target
from bothways.simulation import kernels
from bothways.simulation.kernels import State
from bothways.simulation.proposals import Cloud, fitted_mode

# Shares of the warm-up. The proposal's shape is re-estimated at the end of each but the last.
_WINDOWS = 0.1, 0.15, 0.25, 0.4, 0.1


@dataclass(frozen=True)
class Sampler:
    """The moves in a sweep. The random walk's steps are `directions`, each times its `stretch`."""

    target: Target
    cloud: Cloud
    block: bool
    proposal: str | Callable[..., Any]
    width: Array | None
    stretch: Array

    @classmethod
    def create(
        cls, target: Target, cloud: Cloud, update: str, proposal: Any, width: Any
    ) -> "Sampler":
        """Start from the step sizes that are best for a normal posterior."""
        size, block = len(target.parameters), update == "block"
        stretch = np.full(1 if block else size, 2.38 / np.sqrt(size if block else 1))
        if width is not None and proposal == "mixed":
            proposal = "random-walk"
        return cls(target, cloud, block, proposal, width, stretch if width is None else stretch**0)

    @cached_property
    def directions(self) -> list[Array]:
        """One square root of a covariance for a block update; otherwise a column a parameter."""
        root, size = self.cloud.modes[0].root, len(self.target.parameters)
        if self.width is not None:
            root = np.eye(size) * self.width
        elif not self.block:  # the sd of each parameter given the others
            root = np.diag(1 / np.linalg.norm(np.linalg.inv(root), axis=0))
        return [root] if self.block else [root[:, [i]] for i in range(size)]

    def sweep(self, state: State, rng: np.random.Generator) -> tuple[State, dict[str, Array]]:
        """Make every move once. Also return the share of chains that accepted each."""
        if callable(self.proposal):
            return _user_moves(self.target, self.proposal, self.block, state, rng)
        log_density = self.target.sampled
        if self.proposal == "mixed" and self.block:
            root = self.stretch[0] * self.directions[0]
            walked, state = kernels.walk_then_jump(state, log_density, root, self.cloud, rng)
            return state, {"random-walk": _shares([walked]), "independence": _shares([state])}
        states = []
        for direction, stretch in zip(self.directions, self.stretch, strict=True):
            states.append(
                state := kernels.random_walk(state, log_density, stretch * direction, rng)
            )
        return state, {"random-walk": _shares(states)}


def _shares(states: list[State]) -> Array:
    return np.array([np.count_nonzero(state.accepted) / len(state.points) for state in states])


def warm_up(
    sampler: Sampler, state: State, sweeps: int, rng: np.random.Generator, progress: bool
) -> tuple[Sampler, State]:
    """Run the sweeps that are thrown away, and return the sampler that is then held fixed.

    Step sizes chase the best acceptance rate: 0.44 in one dimension, falling towards 0.234. The
    proposal's shape follows the covariance of all the chains.
    """
    size = len(sampler.target.parameters)
    goal = 0.234 + 0.206 / (size if sampler.block else 1)
    adapt = sampler.width is None and not callable(sampler.proposal)
    ends = np.round(np.cumsum(_WINDOWS) * sweeps).astype(int)
    with progress_bar("Warm-up", sweeps, progress) as bar:
        for window, length in enumerate(np.diff(ends, prepend=0), 1):
            visited, sampler = [], replace(sampler, stretch=sampler.stretch.copy())
            for step in range(length):
                state, rates = sampler.sweep(state, rng)
                if adapt:
                    change = np.exp((rates["random-walk"] - goal) * 2 / (step + 2) ** 0.6)
                    sampler.stretch[:] = (sampler.stretch * change).clip(1e-30, 1e6)
                    visited.append(state.points)
                bar.update()
            if len(visited) >= 10 and window < len(_WINDOWS) and len(sampler.cloud.modes) == 1:
                sampler = _reshaped(sampler, np.concatenate(visited[length // 3 :]))
    return sampler, state


def _reshaped(sampler: Sampler, points: Array) -> Sampler:
    before = sampler.cloud.modes[0]
    if not before.distance(points).max() < 1e50:
        return sampler
    # A random walk gives about one independent draw in 3p.
    count = len(points) / (3 * points.shape[1])
    mode = fitted_mode(points, np.full(len(points), 1 / len(points)), count, before)
    update = "block" if sampler.block else "componentwise"
    return Sampler.create(sampler.target, Cloud([mode]), update, sampler.proposal, None)


def _user_moves(
    target: Target, propose: Callable[..., Any], block: bool, state: State, rng: np.random.Generator
) -> tuple[State, dict[str, Array]]:
    space, rates = target.parameters, []
    named = len(space.places) > 1
    wanted = arguments_of(propose, space.places) if named else []

    def laws_at(points: Array) -> Mapping[str, Any]:
        columns = space.columns(points)
        laws = propose(**{k: columns[k] for k in wanted}) if named else propose(*columns.values())
        if not named and isinstance(laws, Law):
            laws = dict.fromkeys(space.places, laws)
        fits = isinstance(laws, Mapping) and set(laws) == set(space.places)
        if not (fits and all(isinstance(law, Distribution) for law in laws.values())):
            raise InputError(
                f"proposal must return a univariate distribution for each of {list(space.places)}."
            )
        return laws

    def log_q(laws: Mapping[str, Any], points: Array, names: list[str]) -> Array:
        columns = space.columns(points)
        return np.sum([laws[name].logpdf(columns[name]).sum(axis=1) for name in names], axis=0)

    for names in [list(space.places)] if block else [[name] for name in space.places]:
        forward, proposed = laws_at(state.points), state.points.copy()
        for name in names:
            column = space.columns(proposed)[name]
            column[:] = forward[name].rvs(column.shape, rng=rng)
        logs = target.sampled(proposed)
        # A proposal outside the model is refused anyway, so the way back from it is never needed.
        proposed = np.where((logs > -np.inf)[:, None], proposed, state.points)
        correction = log_q(laws_at(proposed), state.points, names) - log_q(forward, proposed, names)
        allowance = rng.standard_exponential(len(logs))
        state = kernels.accept(state, proposed, logs, correction, allowance)
        rates.append(state.accepted.mean())
    return state, {"proposed": np.array(rates)}
