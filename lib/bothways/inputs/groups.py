"""Read observations that come with the label of a group."""

from typing import Any

import numpy as np

from bothways.arrays import Array
from bothways.errors import InputError
from bothways.inputs.data import NanPolicy, observations
from bothways.inputs.domains import COUNT, Domain


def grouped(
    columns: dict[str, tuple[Any, Domain]], group: Any, nan_policy: NanPolicy = "raise"
) -> tuple[list[Array], Any, tuple[str, ...]]:
    """Return the columns, the number of each row's group, and the groups' labels as text.

    Groups are sorted, or follow the order of a pandas categorical. A blank label is missing.

    >>> from bothways.inputs import REAL
    >>> grouped({"y": ([5, 6, 7], REAL)}, ["b", "a", "b"])[1:]
    (array([1, 0, 1]), ('a', 'b'))
    """
    import pandas as pd

    if not isinstance(group, list | tuple) and np.ndim(group) != 1:
        raise InputError("group must be one column, with a label for each observation.")
    column = group if isinstance(group, pd.Series) else pd.Series(group)
    codes, labels = _numbered(column)
    first, _ = next(iter(columns.values()))
    in_step = not isinstance(first, pd.Series) or first.index.equals(column.index)
    if in_step and all(labels) and len(codes) and codes.min() >= 0:  # every row has a label
        kept = observations(columns, nan_policy)
        if len(kept[0]) == len(codes) == np.size(first):
            return kept, codes, tuple(labels)
    missing = np.array([not label for label in labels] + [True])[codes]
    numbered: Any = np.where(missing, np.nan, codes)
    if column is group:  # keep the row labels, so that columns in different orders are noticed
        numbered = pd.Series(numbered, index=column.index)
    *kept, numbers = observations(columns | {"group": (numbered, COUNT)}, nan_policy)
    numbers = numbers.astype(np.intp)
    used = np.bincount(numbers) > 0
    return kept, (used.cumsum() - 1)[numbers], tuple(labels[i] for i in np.flatnonzero(used))


def _numbered(column: Any) -> tuple[Any, list[str]]:
    """Return each row's place among the sorted labels, or -1 if it has none; and those labels."""
    import pandas as pd

    try:
        if isinstance(column.dtype, pd.StringDtype):  # the bare array is quicker to read and sort
            text = column.array if column.dtype.storage == "pyarrow" else np.asarray(column.array)
            codes, values = pd.factorize(text)
            values = np.asarray(values)
            order = values.argsort()
            values = values[order]
            np.append(order.argsort(), -1).take(codes, out=codes, mode="wrap")
        else:
            codes, values = pd.factorize(column, sort=True)
    except TypeError:
        raise InputError("group must hold single labels of one kind, such as text.") from None
    labels = [label_text(value) for value in values]
    if len(set(labels) - {""}) < len(labels) - labels.count(""):
        twins = list(values[pd.Index(labels).duplicated(keep=False)][:2])
        raise InputError(f"group has the labels {twins}, which read alike. Make them the same.")
    return codes, labels


def label_text(label: Any) -> str:
    """Write a label, so that 3, 3.0 and " 3" name one group."""
    whole = isinstance(label, float) and label.is_integer()
    return str(int(label) if whole else label).strip().removesuffix(" 00:00:00")
