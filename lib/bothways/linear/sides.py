"""Each school's answer about every coefficient, or every predicted row, a column at a time."""

from collections.abc import Callable, Iterator, Mapping
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from bothways import inputs
from bothways.arrays import Array
from bothways.lazy import cached_property
from bothways.linear.spread import Ellipsoid
from bothways.results import BayesianSet, FrequentistSet
from bothways.results.several import Several

if TYPE_CHECKING:
    import pandas as pd

# Functions that give an attribute of all the quantities at once, in place of a loop over them.
Shortcuts = dict[str, Callable[[], Array]]


def once(find: Callable[[], Any]) -> Callable[[], Any]:
    """Remember a function's one result. `functools.cache` takes longer than a small job."""
    found: list[Any] = []

    def recall() -> Any:
        if not found:
            found.append(find())
        return found[0]

    return recall


def interval_columns(find: Callable[[], Any]) -> Shortcuts:
    """Return the columns "low" and "high", from a function that finds both together."""
    ends = once(find)
    return {"low": lambda: ends()[0], "high": lambda: ends()[1]}


class Columns(Several):
    """Adds the ends of the intervals as Series."""

    _shortcuts: Shortcuts

    def using(self, shortcuts: Shortcuts) -> Any:
        """Finish the object."""
        self._hold(_shortcuts=shortcuts)
        return self

    def __getitem__(self, name: Any) -> Any:
        return super().__getitem__(str(name))

    @property
    def low(self) -> "pd.Series[float]":
        """The lower end of each interval."""
        return self._each("low")

    @property
    def high(self) -> "pd.Series[float]":
        """The upper end of each interval."""
        return self._each("high")

    def to_numpy(self, *attributes: str) -> Array:
        """Return a row for each of some attributes, such as "estimate" and "se", without pandas.

        In a loop over small fits this halves the time.
        """
        return np.array([self._values(attribute) for attribute in attributes], dtype=float)

    def _values(self, attribute: str) -> Any:
        if attribute in self._shortcuts:
            return self._shortcuts[attribute]()
        inputs.choice(attribute, "The attribute", self._offered)
        read = attrgetter(f"interval.{attribute}" if attribute in ("low", "high") else attribute)
        return [read(self._one(name)) for name in self.names]

    @property
    def _offered(self) -> tuple[str, ...]:
        own = (
            ("se", "statistic", "pvalue")
            if isinstance(self, FrequentistSet)
            else ("sd", "probability_above", "log_bf10")
        )
        return "estimate", "low", "high", *own


class RowColumns(Columns):
    """Writing out the names of many rows costs more than predicting them, so it is put off."""

    _rows: Any

    def about(self, rows: Any) -> Self:
        """Take the `names`, and the `labels` that index each Series, from `rows` when needed."""
        del self.__dict__["names"]
        self._hold(_rows=rows)
        return self

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Each row's label, as text."""
        return self._rows.names

    @property
    def _index(self) -> Any:
        return self._rows.labels


class Estimates(RowColumns, FrequentistSet):
    """The frequentist side of a prediction."""


class Beliefs(RowColumns, BayesianSet):
    """The Bayesian side of a prediction. `posterior[name]` is one row's distribution."""

    _find_joint: Callable[[], Any]

    @property
    def joint(self) -> Any:
        """The distribution of all the rows together."""
        return self._find_joint()


class FrequentistFit(Columns, FrequentistSet):
    """`statistic` and `pvalue` test each coefficient alone, and `test` the whole hypothesis."""

    _model: Any

    @property
    def statistic(self) -> Any:
        """Each coefficient's test statistic."""
        return self._each("statistic") if self._model.tests_each else self.test.statistic

    @property
    def pvalue(self) -> Any:
        """Each coefficient's p-value against 0, or against its value in `null`."""
        return self._each("pvalue") if self._model.tests_each else self.test.pvalue

    @property
    def cov(self) -> "pd.DataFrame":
        """The estimates' covariance matrix."""
        import pandas as pd

        factor = self._model.sampling.factor
        return pd.DataFrame(factor @ factor.T, index=self.names, columns=list(self.names))

    @property
    def n(self) -> int:
        """The number of observations used."""
        return self._model.n

    @property
    def df_residual(self) -> int:
        """The number of observations less the number of coefficients."""
        return self._model.df_residual

    @property
    def log_likelihood(self) -> float:
        """The greatest log-likelihood, with all its constants."""
        return self._model.log_likelihood()

    @property
    def aic(self) -> float:
        """Akaike's criterion, 2 k - 2 log L. An unknown variance or shape counts among the k."""
        return 2 * self._model.parameter_count - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        """Schwarz's criterion, k log n - 2 log L."""
        return float(np.log(self.n) * self._model.parameter_count - 2 * self.log_likelihood)

    def ellipsoid(self, *names: str) -> Ellipsoid:
        """Return the confidence region of some coefficients together; by default, of all."""
        spread, level = self._model.sampling.of(self._model.rows_of(names)), self.settings.level
        return Ellipsoid(names or self.names, level, spread, spread.radius_squared(level))


class BayesianFit(Columns, BayesianSet):
    """`log_bf10` weighs the whole hypothesis, and `side[name].log_bf10` one coefficient."""

    _model: Any

    @property
    def probability_above(self) -> "pd.Series[float]":
        """The probability that each coefficient exceeds 0, or its value in `null`."""
        return self._each("probability_above")

    @property
    def log_evidence(self) -> float:
        """The log of p(y), which needs a proper prior."""
        return self._model.log_evidence()

    def ellipsoid(self, *names: str) -> Ellipsoid:
        """Return a credible region of some coefficients together; by default, of all."""
        region = self._model.credible_ellipsoid(self._model.rows_of(names))
        return Ellipsoid(names or self.names, self.settings.level, *region)


class Marginals(Mapping[str, Any]):
    """Distributions by name, each made when it is asked for."""

    def __init__(self, names: Callable[[], tuple[str, ...]], law: Callable[[int], Any]) -> None:
        self._names, self._law = names, law

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self._names())}

    def __getitem__(self, name: Any) -> Any:
        return self._law(self._places[str(name)])

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __repr__(self) -> str:
        return f"Distributions of {len(self)} quantities, by name"
