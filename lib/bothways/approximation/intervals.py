"""Large-sample confidence intervals from the likelihood."""

from typing import Any

import numpy as np

from bothways import inputs
from bothways.arrays import Real, Seed
from bothways.distributions import Normal, Region
from bothways.errors import InputError, NoAnswerError
from bothways.likelihood.target import as_likelihood
from bothways.numerics.roots import solve


def wald_interval(model: Any, x: Any = None, *, level: float = 0.95) -> Any:
    """Return mle ± z / sqrt(J(mle)): a dict of intervals if there are several parameters.

    It is not cut off at the parameter's bounds, and it changes with the parametrisation.

    >>> from bothways import Poisson
    >>> wald_interval(Poisson, [4])
    [0.080072, 7.91993]
    """
    likelihood = as_likelihood(model, x)
    errors = likelihood.standard_errors
    pairs = zip(likelihood.names, likelihood.best_point, errors, strict=True)
    regions = {name: Normal(mean=centre, sd=se).interval(level) for name, centre, se in pairs}
    return regions if len(regions) > 1 else regions[likelihood.names[0]]


def score_interval(model: Any, x: Any = None, *, level: float = 0.95, rng: Seed = None) -> Region:
    """Return the values around the estimate with |U(theta)| <= z sqrt(I(theta)), for one parameter.

    It is the same interval on any scale, and it works when the estimate is on a bound.

    >>> from bothways import Bernoulli
    >>> score_interval(Bernoulli, [0] * 10)
    [0, 0.277533]
    """
    likelihood = as_likelihood(model, x)
    if len(likelihood.names) > 1:
        raise InputError(f"score_interval needs one parameter, not {likelihood.names}.")
    box, best = likelihood.parameters.box, likelihood.best_point[0]
    z, seed = Normal(mean=0, sd=1).interval(level).high, inputs.seed(rng)

    def excess(theta: Real) -> Real:
        points = np.reshape(theta, (-1, 1))
        score = likelihood.slopes(points)[0][:, 0]
        return (np.abs(score) / np.sqrt(likelihood.information_at(points, seed)[:, 0, 0]) - z)[()]

    finest = -260 + min(np.frexp(best)[1], 0)  # a tiny estimate needs shorter first strides
    ends, shares = [], np.append(2.0 ** np.arange(finest, 0), 1 - 2.0 ** -np.arange(2, 40))
    for end in box.low[0], box.high[0]:
        # Walk out from the estimate in doubling strides, starting where the likelihood bends.
        reach = min(abs(end - best), 2.0**200) * shares
        walk = np.unique(best + np.sign(end - best) * reach)[:: 1 if end > best else -1]
        with np.errstate(all="ignore"):
            walk = walk[likelihood.at(walk[:, None]) < likelihood.maximum - 1e-3 * z * z][:48]
            if walk.size:
                likelihood.expected_information(walk[0], rng=seed)  # or say why there is none
            beyond = next((i for i, theta in enumerate(walk) if excess(theta)[0] > 0), None)
        if beyond is None:
            ends.append(end)
            continue
        if beyond == 0:
            raise NoAnswerError("The score is large right beside the estimate: no smooth peak.")
        sign, pair = np.sign(end - best), sorted(walk[beyond - 1 : beyond + 1])
        gap = 1e-12 * (pair[1] - pair[0])
        ends.append(solve(lambda theta, s: s * excess(theta)[0], *pair, sign, tolerance=gap))
    return Region.between(ends[0], ends[1], inputs.level(level))
