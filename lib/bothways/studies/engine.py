"""Average any measure of a procedure over repeated samples, exactly or by simulation."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bothways import inputs
from bothways.arrays import Array, Seed
from bothways.display.progress import progress_bar
from bothways.errors import InputError
from bothways.studies.designs import Design

# measure(stacks, which, rng) scores a block of data sets against the truths at the positions
# `which`. Its axes are (data set, truth, quantity), and NaN means that there was no answer.
Measure = Callable[[list[Any], Sequence[int], np.random.Generator], Array]

MOST_OUTCOMES = 5000
MOST_RUNS = 1e9
_MOST_VALUES = 2**20  # simulated at once


class Averages(NamedTuple):
    """Each has a row for every truth and a column for every quantity measured."""

    means: Array
    errors: Array
    unanswered: Array
    repeats: int | None  # None if exact


@dataclass(frozen=True)
class Engine:
    """The work is cut into blocks, each with its own seed, whatever the number of workers."""

    repeats: int
    exact: bool | None
    workers: Any
    rng: Seed
    block: int = 100

    def average(self, measure: Measure, designs: list[Design]) -> Averages:
        """Return the mean of `measure` under each design."""
        inputs.choice(self.exact, "exact", (None, True, False))
        repeats = inputs.whole(self.repeats, "repeats", 2, MOST_RUNS // len(designs))
        seeds = np.random.SeedSequence(inputs.seed(self.rng))
        tables = None if self.exact is False else self._tables(designs)
        if tables is not None:
            return self._enumerate(measure, tables, seeds)
        if self.exact:
            raise InputError(
                f"exact is True, but there are not {MOST_OUTCOMES:,} or fewer outcomes to list. "
                "Describe the data by a sufficient count, or simulate."
            )
        return self._simulate(measure, designs, repeats, seeds)

    def _tables(self, designs: list[Design]) -> list[dict[Any, float]] | None:
        tables = []
        for design in designs:
            if (table := design.outcomes(MOST_OUTCOMES)) is None:
                return None
            tables.append(table)
        return tables

    def _enumerate(self, measure: Measure, tables: list[dict[Any, float]], seeds: Any) -> Averages:
        """Run the procedure once on each outcome, and weight it under every truth."""
        outcomes = sorted(set().union(*tables))
        blocks = [outcomes[i : i + self.block] for i in range(0, len(outcomes), self.block)]
        tasks = zip(blocks, seeds.spawn(len(blocks)), strict=True)
        job = partial(_score_outcomes, measure, len(tables))
        total = answered = np.zeros(1)
        for block, scores in zip(blocks, self._map(job, list(tasks)), strict=True):
            masses = np.array([[[table.get(each, 0)] for table in tables] for each in block])
            counts = ~np.isnan(scores) & (masses > 0)
            total = total + (np.where(counts, scores, 0) * masses).sum(axis=0)
            answered = answered + (counts * masses).sum(axis=0)
        whole = np.array([[sum(table.values())] for table in tables])
        with np.errstate(invalid="ignore"):
            return Averages(total / answered, 0 * answered, (1 - answered / whole).round(12), None)

    def _simulate(
        self, measure: Measure, designs: list[Design], repeats: int, seeds: Any
    ) -> Averages:
        size = max(min(self.block, _MOST_VALUES // max(d.values_in_a_sample for d in designs)), 1)
        counts = [min(size, repeats - done) for done in range(0, repeats, size)]
        # Every truth gets the same seeds, which makes a curve across them smoother.
        blocks = list(zip(counts, seeds.spawn(len(counts)), strict=True))
        tasks = [(i, design, *block) for i, design in enumerate(designs) for block in blocks]
        parts = np.array(list(self._map(partial(_score_draws, measure), tasks)))
        count, mean, squares = np.moveaxis(parts.reshape(len(designs), len(blocks), 3, -1), 2, 0)
        answered = count.sum(axis=1)
        with np.errstate(all="ignore"):
            means = (count * mean).sum(axis=1) / answered
            squares = (squares + count * (mean - means[:, None]) ** 2).sum(axis=1)
            errors = np.sqrt(squares / (answered - 1) / answered)
        return Averages(means, errors, 1 - answered / repeats, repeats)

    def _map(self, job: Callable[[Any], Array], tasks: list[Any]) -> Iterable[Array]:
        results: Iterable[Array]
        if callable(self.workers):
            from joblib import wrap_non_picklable_objects as sendable

            results = self.workers(_call, [sendable(partial(job, task)) for task in tasks])
        elif (count := inputs.whole(self.workers, "workers", -1, 1024)) == 1:
            results = map(job, tasks)
        elif count == 0:
            raise InputError("workers is 0, but it must be a count, -1 for every core, or a map.")
        else:
            from joblib import Parallel, delayed

            results = Parallel(count, return_as="generator")(map(delayed(job), tasks))
        with progress_bar("Repeated samples", len(tasks)) as bar:
            for result in results:
                # The map of Dask's own client returns futures.
                yield result.result() if hasattr(result, "result") else result
                bar.update()


def _call(job: Callable[[], Array]) -> Array:
    return job()


def _score_outcomes(measure: Measure, truths: int, task: tuple[list[Any], Any]) -> Array:
    stacks = [np.array(column) for column in zip(*task[0], strict=True)]
    return measure(stacks, range(truths), np.random.default_rng(task[1]))


def _score_draws(measure: Measure, task: tuple[int, Design, int, Any]) -> Array:
    """Return the count, the mean and the sum of squared deviations of each quantity."""
    i, design, count, seed = task
    rng = np.random.default_rng(seed)
    scores = measure(design.draw(count, rng), [i], rng)[:, 0]
    answered = (~np.isnan(scores)).sum(axis=0)
    with np.errstate(invalid="ignore"):
        mean = np.nansum(scores, axis=0) / np.maximum(answered, 1)
        return np.array([answered, mean, np.nansum((scores - mean) ** 2, axis=0)])
