"""Normal-gamma beliefs about named coefficients, and Bayes factors for linear hypotheses."""

from typing import Any

import numpy as np

from bothways import inputs
from bothways.arrays import Array, Real
from bothways.display.formatting import figure
from bothways.distributions import NormalGamma
from bothways.errors import InputError
from bothways.lazy import cached_property
from bothways.linear.restriction import Restriction
from bothways.linear.spread import Spread
from bothways.linear.triangles import inverse_of
from bothways.priors.normal_update import Summary, update

_OWN = "mean", "precision", "variance"


class Coefficients(NormalGamma):
    """A `NormalGamma` that also gives a coefficient's marginal by name, as in belief["x"].

    It is built from the root of its weight, which keeps twice the digits that the weight would.
    """

    names: tuple[str, ...]

    @classmethod
    def from_root(
        cls, names: tuple[str, ...], mean: Array, root: Array, shape: float, rate: float
    ) -> "Coefficients":
        """Return the belief whose weight is root' root."""
        belief = cls.of_root(mean, root, shape, rate)
        belief.__dict__["names"] = names
        return belief

    @classmethod
    def read(cls, prior: Any, names: tuple[str, ...], argument: str) -> "Coefficients":
        """Accept a `NormalGamma`. One for a single mean holds for each coefficient alike."""
        inputs.instance(prior, argument, NormalGamma, "a NormalGamma")
        mean, root = prior.location, prior.root
        if not np.ndim(mean):
            mean, root = np.full(len(names), mean), root[0, 0] * np.eye(len(names))
        if len(mean) != len(names) or getattr(prior, "names", names) != names:
            about = ", ".join(getattr(prior, "names", [f"{len(mean)} coefficients"]))
            raise InputError(f"{argument} is about {about}, but the model has {', '.join(names)}.")
        return cls.from_root(names, mean, root, prior.alpha, prior.rate)

    def updated(self, data: Summary) -> "Coefficients":
        """Return the posterior: weights add, the shape gains n / 2, the rate half the misfit."""
        after = update(self, data)
        return self.from_root(self.names, after.location, after.root, after.alpha, after.rate)

    def widened(self, factor: float) -> "Coefficients":
        """Return the belief with the coefficients spread `factor` times as widely."""
        return self.from_root(self.names, self.location, self.root / factor, self.alpha, self.rate)

    @cached_property
    def spread(self) -> Spread:
        """The coefficients' t distribution, with the precision integrated out."""
        self.require_proper()
        factor = inverse_of(self.root) * (self.rate / self.alpha) ** 0.5
        return Spread(self.location, factor, 2 * self.alpha)

    def __getitem__(self, key: Any) -> Any:
        """Return the marginal of a coefficient or a list of them, or of "precision" or "variance".

        "mean" gives all the coefficients together.
        """
        if isinstance(key, list | tuple):
            return self.spread.of(
                Restriction.on(self.names, positions(key, self.names)).rows
            ).joint()
        inputs.choice(key, "The marginal", [*self.names, *_OWN])
        if key in self.names:
            return self.spread.law(self.names.index(key))
        return self.spread.joint() if key == "mean" else super().__getitem__(key)

    def __repr__(self) -> str:
        return (
            f"NormalGamma(mean={figure(self.location)}, weight={figure(self.weight)}, "
            f"shape={figure(self.alpha)}, rate={figure(self.rate)})"
        )

    @property
    def _unnamed(self) -> "Coefficients":
        """The same belief, in which no coefficient's name can hide "mean" or "precision"."""
        return self.from_root((), self.location, self.root, self.alpha, self.rate)

    def _logpdf(self, x: Array) -> Real:
        return NormalGamma._logpdf(self._unnamed, x)

    def _mean(self) -> Real:
        return NormalGamma._mean(self._unnamed)


def positions(wanted: Any, names: tuple[str, ...]) -> list[int]:
    """Return where each of some different names stands."""
    for name in wanted:
        inputs.choice(name, "The coefficient", names)
    if not wanted or len(set(wanted)) < len(wanted):
        raise InputError(f"The coefficients are {list(wanted)}. Name at least one, and each once.")
    return [names.index(name) for name in wanted]


def conjugate_log_bf10(prior: Coefficients, posterior: Coefficients, null: Restriction) -> float:
    """Return log BF10 when H0 has the prior given A beta = c and phi, and the same law for phi.

    Given phi, BF01 is the posterior density of A beta at c over the prior's. That is
    root(det V0 / det V1) exp(-phi (d1 - d0) / 2), where V / phi is the covariance of A beta and d
    is c's squared distance in units of V. Its average over phi's posterior has a closed form.
    """

    def parts(belief: Coefficients) -> tuple[float, float]:
        law, variance = belief.spread.of(null.rows), belief.rate / belief.alpha
        log_root = np.log(law.cholesky.diagonal() / variance**0.5).sum()
        return log_root, law.distance(null.values) * variance

    (before, d0), (after, d1) = parts(prior), parts(posterior)
    share = max((d1 - d0) / (2 * posterior.rate), prior.rate / posterior.rate - 1)
    return float(after - before + posterior.alpha * np.log1p(share))
