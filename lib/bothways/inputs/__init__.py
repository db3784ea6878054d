"""The one way in for numbers, data and options.

Lists, tuples, NumPy arrays, and pandas or polars columns all become float64 here. Anything
else raises an `InputError` that names the argument, the value and the remedy.
"""

from bothways.inputs.data import NanPolicy, counts_out_of, flags, observations, omits, pairs, sample
from bothways.inputs.domains import (
    COUNT,
    EXTENDED,
    NON_NEGATIVE,
    POSITIVE,
    PROBABILITY,
    REAL,
    SIZE,
    SQUARABLE,
    Domain,
    between,
    inside,
)
from bothways.inputs.groups import grouped, label_text
from bothways.inputs.matrices import cholesky_root, symmetric_matrix
from bothways.inputs.numbers import number, numbers, probabilities, shape_of, vector
from bothways.inputs.options import (
    bounds,
    choice,
    elementwise,
    function,
    generator,
    instance,
    level,
    listed,
    optional_functions,
    returned,
    seed,
    switches,
    takes,
    variance_or_sd,
    whole,
)

__all__ = [
    "COUNT",
    "EXTENDED",
    "NON_NEGATIVE",
    "POSITIVE",
    "PROBABILITY",
    "REAL",
    "SIZE",
    "SQUARABLE",
    "Domain",
    "NanPolicy",
    "between",
    "bounds",
    "choice",
    "cholesky_root",
    "counts_out_of",
    "elementwise",
    "flags",
    "function",
    "generator",
    "grouped",
    "inside",
    "instance",
    "label_text",
    "level",
    "listed",
    "number",
    "numbers",
    "observations",
    "omits",
    "optional_functions",
    "pairs",
    "probabilities",
    "returned",
    "sample",
    "seed",
    "shape_of",
    "switches",
    "symmetric_matrix",
    "takes",
    "variance_or_sd",
    "vector",
    "whole",
]
