"""The likelihood of a large sample, read from a polynomial near its peak.

Integrating a posterior takes thousands of values, each a pass over the data. With many
observations the log-likelihood is so smooth that a few hundred values fix the rest to rounding.
"""

from copy import copy

import numpy as np

from bothways.arrays import Array
from bothways.errors import NoAnswerError
from bothways.likelihood.likelihood import Likelihood
from bothways.numerics.interpolation import NODES, Chebyshev

_LARGE = 2000  # terms
_LEAST_REACH = 7  # standard errors


def interpolated(likelihood: Likelihood) -> Likelihood:
    """Return the same likelihood, made quicker if it is large, smooth and has few parameters."""
    if len(likelihood._terms.x) < _LARGE or len(likelihood.names) not in NODES:
        return likelihood
    box, n = likelihood.parameters.box, len(likelihood.x)
    try:
        centre, root = box.to_free(likelihood.best_point), likelihood.covariance_root
    except NoAnswerError:
        return likelihood
    root = root / np.exp(box.log_slopes(centre))[:, None]

    def exact(u: Array) -> Array:
        return likelihood.at(box.from_free(u))

    # The k-th derivative, in standard errors, shrinks as n^(1 - k/2), so the box grows as root n.
    # On a log scale it spans a factor of about 2 at most.
    logged = np.linalg.norm(root, axis=1)[np.isfinite(box.low) | np.isfinite(box.high)]
    widest = 1 / max([3 / n**0.5, *(3 * logged)])
    for reach in sorted({max(widest / k, _LEAST_REACH) for k in (1, 4)}, reverse=True):
        if (polynomial := Chebyshev.of(exact, centre, reach * root, n)) is not None:
            quicker = copy(likelihood)
            quicker._near_peak = polynomial
            return quicker
    return likelihood
