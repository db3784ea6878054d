"""Priors that come from the model alone."""

from typing import Any

import numpy as np

from bothways import inputs
from bothways.arrays import Array, Seed
from bothways.distributions import Density
from bothways.likelihood import as_model
from bothways.likelihood.joint_prior import JointPrior


def jeffreys_prior(model: Any, *, independent: bool = False, rng: Seed = None) -> Any:
    """Return p(theta) proportional to the square root of det I(theta).

    For one parameter this is a `Density`, often improper. For several it has only `log_kernel`.
    `independent=True` multiplies the priors of the parameters taken one at a time, each with the
    others held at a fixed value. For a location and a scale that gives the reference prior,
    1 / scale, where the determinant gives 1 / scale^2.

    >>> from bothways import Bernoulli, Poisson
    >>> round(jeffreys_prior(Bernoulli).cdf(0.25), 6), jeffreys_prior(Poisson).proper
    (0.333333, False)
    """
    inputs.switches(independent=independent)
    model = as_model(model)
    space, seed = model.parameters, inputs.seed(rng)
    anchor = space.box.from_free(np.zeros(len(space))) if model.start is None else model.start
    # This fails now, with the reason, if it ever will.
    model.information(**space.unpack(anchor), rng=seed)

    def joint(points: Array) -> Array:
        with np.errstate(all="ignore"):
            sign, log_determinant = np.linalg.slogdet(model.information_at(points, seed))
        return np.where((sign >= 0) & (log_determinant < np.inf), log_determinant / 2, np.nan)

    def one_at_a_time(points: Array) -> Array:
        total = np.zeros(len(points))
        for i, free in enumerate(np.eye(len(space), dtype=bool)):
            information = model.information_at(np.where(free, points, anchor), seed)
            total += np.log(information[:, i, i]) / 2
        return total

    name = f"Jeffreys prior for {', '.join(space.names)}"
    if len(space) > 1:
        return JointPrior(space, one_at_a_time if independent else joint, name)
    return Density(lambda t: joint(t[:, None]), space.bounds[space.names[0]], name=name)
