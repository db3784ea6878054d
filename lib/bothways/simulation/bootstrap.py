"""The bootstrap: recompute a statistic on samples drawn from an estimate of the population."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from bothways import inputs
from bothways.arrays import Array, Real, Seed
from bothways.display.progress import progress_bar
from bothways.distributions import Law, Region
from bothways.errors import InputError, NoAnswerError
from bothways.lazy import cached_property
from bothways.likelihood import Likelihood
from bothways.simulation.jackknife import left_out
from bothways.simulation.rows import RandomRows
from bothways.simulation.sample import Sample
from bothways.simulation.statistics import Statistic

MOST_WORK = 1e11  # resamples times observations
_BLOCK = 2**16  # values drawn at once: small enough to stay in the processor's cache
_MOST_LEFT_OUT = 1000
_METHODS = {"percentile": "percentile", "basic": "basic", "bca": "BCa"}


def bootstrap(
    statistic: Callable[..., Real],
    *samples: Any,
    paired: bool = False,
    model: Any = None,
    resamples: int = 9999,
    method: str = "bca",
    vectorized: bool | None = None,
    nan_policy: inputs.NanPolicy = "raise",
    rng: Seed = None,
) -> "Bootstrap":
    """Return the distribution of `statistic(*samples)` over resamples of the data.

    Each sample is drawn from with replacement; `paired` ones by the same rows. With a `model`
    (a family or a `Model`, fitted to each sample by maximum likelihood, or one distribution),
    the resamples are simulated from it instead. A statistic with an `axis` argument gets many
    resamples at once. A table is resampled by rows. Only the statistic of each is kept.

    The result's `interval()` is by `method`: "percentile", "basic" or "bca".

    >>> bootstrap(np.mean, [0] * 8 + [1, 1, 2, 5], rng=0).interval()
    [0.166667, 2.08333] (BCa)
    """
    chosen = Statistic(statistic, samples, paired, vectorized, nan_policy)
    resamples, generator = inputs.whole(resamples, "resamples", 2, 1e7), inputs.generator(rng)
    size = sum(sample.size for sample in chosen.samples)
    inputs.choice(method, "method", _METHODS)
    if resamples * size > MOST_WORK:
        raise InputError(
            f"resamples is {resamples:,} for {size:,} values, and their product may be at most "
            f"{MOST_WORK:g}. Use fewer resamples."
        )
    values, step = np.empty((resamples, len(chosen.value))), max(_BLOCK // size, 1)
    draw = _from_data(chosen, step) if model is None else _from_model(chosen, model)
    with progress_bar("Bootstrap", resamples) as bar:
        for first in range(0, resamples, step):
            count = min(step, resamples - first)
            values[first : first + count] = chosen.at_many(draw(count, generator))
            bar.update(count)
    if undefined := int((~np.isfinite(values)).any(axis=1).sum()):
        raise NoAnswerError(
            f"The statistic is undefined in {undefined} of {resamples} resamples, as a correlation "
            "is when all the values drawn are equal. Define it there, or give a model=."
        )
    name = "Bootstrap" if model is None else "Parametric bootstrap"
    return Bootstrap(chosen, values, name, method, int(generator.integers(2**63)))


def _from_data(
    statistic: Statistic, most: int
) -> Callable[[int, np.random.Generator], list[Array]]:
    sources = [RandomRows(statistic.length(group), most) for group in statistic.groups]

    def draw(count: int, rng: np.random.Generator) -> list[Array]:
        stacks = []
        for group, source in zip(statistic.groups, sources, strict=True):
            rows = source.draw(count, rng)
            stacks += [statistic.samples[i].take(rows, axis=0, mode="wrap") for i in group]
        return stacks

    return draw


def _from_model(
    statistic: Statistic, model: Any
) -> Callable[[int, np.random.Generator], list[Array]]:
    if any(len(group) > 1 for group in statistic.groups):
        raise InputError(
            "A model describes one sample. For pairs, give one table and a joint model."
        )

    def simulator(sample: Array) -> Callable[[int, np.random.Generator], Array]:
        if isinstance(model, Law):
            return lambda count, rng: np.asarray(model.rvs((count, len(sample)), rng=rng), float)
        fitted = Likelihood(model, sample)
        return fitted.model.simulator_at(fitted.best_point, len(sample))

    simulators = [simulator(sample) for sample in statistic.samples]
    return lambda count, rng: [each(count, rng) for each in simulators]


class Bootstrap(Sample):
    """The bootstrap distribution. `draws` holds the statistic of every resample."""

    role = "frequentist"

    def __init__(
        self, statistic: Statistic, values: Array, name: str, method: str, seed: int
    ) -> None:
        super().__init__(statistic.parameters, name, values, cost=len(values))
        self._statistic, self._method, self._seed = statistic, method, seed

    @property
    def estimate(self) -> Any:
        """The statistic of the data themselves."""
        return self.parameters.named(self._statistic.value)

    @property
    def bias(self) -> Any:
        """The mean over the resamples, less the estimate."""
        return self.parameters.named(self._mean() - self._statistic.value)

    @property
    def se(self) -> Any:
        """The standard deviation over the resamples."""
        return self.parameters.named(self.points.std(axis=0, ddof=1))

    def interval(self, level: float = 0.95, method: str | None = None) -> Any:
        """Return a confidence interval, whose `.method` says how it was made.

        Percentile takes quantiles of the resamples. Basic reflects them about the estimate. BCa
        moves their probabilities q to Phi(z0 + w / (1 - a w)), with w = z0 + z_q, where z0
        measures median bias and the acceleration a, from the jackknife, measures skewness. If
        either does not exist it is left out, and `.method` says so. The jackknife is of the data,
        also in a parametric bootstrap.
        """
        method = self._method if method is None else method
        inputs.choice(method, "method", _METHODS)
        return self._by_name(lambda name: self._region(name, inputs.level(level), method))

    def _region(self, name: str, level: float, method: str) -> Region:
        i = self.parameters.position(name)
        values, estimate = self.points[:, i], self._statistic.value[i]
        tails, label = np.array([1 - level, 1 + level]) / 2, _METHODS[method]
        if method == "bca":
            # Ties count half, and rounding must not decide what is a tie.
            slack = 1e-9 * values.std() + 16 * np.spacing(abs(estimate))
            below, up_to = (values < estimate - slack).mean(), (values <= estimate + slack).mean()
            z0 = ndtri((below + up_to) / 2)
            a, w = self._acceleration[i], z0 + ndtri(tails)
            if not np.isfinite(z0):
                label = "percentile: every resample is on one side of the estimate, so no BCa"
            elif (a * w < 1).all():
                tails = ndtr(z0 + w / (1 - a * w))
            else:
                tails, label = ndtr(z0 + w), "bias-corrected: the jackknife gives no acceleration"
        if min(tails[0], 1 - tails[1]) * (len(values) + 1) < 1 - 1e-9:
            label += ", too short: an end lies beyond all the resamples, so take more"
        ends = np.quantile(values, tails)
        ends = 2 * estimate - ends[::-1] if method == "basic" else ends
        return Region(ends[None], level, method=label)

    @cached_property
    def _acceleration(self) -> Array:
        """The skewness of the jackknife's influence values, over 6; NaN if they are all equal."""
        statistic, parts = self._statistic, []
        for group in statistic.groups:
            many = statistic.length(group) > _MOST_LEFT_OUT
            values = self._without_blocks(group) if many else left_out(statistic, group)
            gaps = values - statistic.value
            parts.append((len(values) - 1) / len(values) * (gaps.mean(axis=0) - gaps))
        u = np.concatenate(parts)
        size = np.abs(u).max(axis=0)
        with np.errstate(all="ignore"):
            u = u / np.where(size > 16 * np.spacing(np.abs(statistic.value)), size, np.nan)
            return np.asarray((u**3).sum(axis=0) / (6 * (u**2).sum(axis=0) ** 1.5))

    def _without_blocks(self, group: list[int]) -> Array:
        """Leave out random blocks, not single values: the same skewness at a cost linear in n."""
        statistic, n = self._statistic, self._statistic.length(group)
        order = np.random.default_rng(self._seed).permutation(n)
        keep, values = np.ones(n, dtype=bool), []
        for block in np.array_split(order, _MOST_LEFT_OUT):
            keep[block] = False
            samples = [s[keep] if i in group else s.copy() for i, s in enumerate(statistic.samples)]
            values.append(statistic.at(samples))
            keep[block] = True
        return np.array(values)

    def _columns(self, level: float) -> dict[str, Array]:
        low, high = np.transpose([list(self._interval_of(name, level)) for name in self.names])
        value, se = self._statistic.value, self.points.std(axis=0, ddof=1)
        return {"estimate": value, "se": se, "low": low, "high": high, "bias": self._mean() - value}

    def _interval_of(self, name: str, level: float) -> Region:
        return self._region(name, inputs.level(level), self._method)

    def _notes(self) -> list[str]:
        methods = dict.fromkeys(self._interval_of(name, 0.95).method for name in self.names)
        notes = [f"{len(self.points):,} resamples. Interval: {'; '.join(methods)}."]
        if (tied := (self.points == self._statistic.value).mean(axis=0).max()) > 0.5:
            notes.append(
                f"{tied:.0%} of the resamples equal the estimate. For so coarse a statistic, such "
                "as a maximum, the interval can cover far less often than it claims."
            )
        return notes
