"""Predictions at new rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from bothways.analyses.scalar import Named, plural
from bothways.distributions import Distribution, Region
from bothways.errors import NoAnswerError
from bothways.lazy import cached_property
from bothways.linear import tables
from bothways.linear.design import NewRows
from bothways.linear.sides import Beliefs, Estimates, Marginals, Shortcuts
from bothways.results import Analysis, Bayesian, Comparison, Frequentist, Prediction, Settings

if TYPE_CHECKING:
    import pandas as pd


class Predictive(NamedTuple):
    """The distribution of row i, any whole columns of summaries, and the rows' joint law."""

    law: Callable[[int], Distribution]
    shortcuts: Shortcuts
    joint: Callable[[], Any]


class Predictions(Comparison):
    """Both schools' predictions at several rows. Each Series is indexed as the new data were."""

    def to_frame(self) -> "pd.DataFrame":
        """Return a row for each new row and school."""
        rows: Any = self._analysis
        return tables.frame(rows.labels, self.level, self.frequentist, self.bayesian, False, False)


@dataclass
class Forecast(Analysis):
    """`classical` gives the columns "estimate", "se", "low" and "high"."""

    new: NewRows
    mean: bool
    method: str
    classical: Callable[[], Shortcuts]
    predictive: Callable[[], Predictive]
    prior: Named

    predicts = True

    def __post_init__(self) -> None:
        self.settings = self.settings.untested

    def result(self) -> Comparison:
        """Return the comparison: about one quantity if one row of single values was given."""
        if not self.new.single:
            return Predictions(self)
        what = "mean response" if self.mean else "observation"
        title = "The mean response at these values" if self.mean else "A further observation"

        def classical(settings: Settings) -> Frequentist:
            return self._estimate(self.classical(), 0)

        return Comparison(
            Prediction(
                self.settings, title, what, classical, lambda: self.predictive().law(0), self.prior
            )
        )

    @cached_property
    def labels(self) -> Any:
        """The index of the new data."""
        import pandas as pd

        return pd.RangeIndex(len(self.new.x)) if self.new.labels is None else self.new.labels.view()

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Each row's label, or its position if labels repeat."""
        names = tuple(map(str, self.labels.tolist()))
        return names if len(set(names)) == len(names) else tuple(map(str, range(len(names))))

    @property
    def title(self) -> str:
        """The table's heading."""
        what = "The mean response" if self.mean else "A further observation"
        return f"{what} at each of {plural(len(self.new.x), 'row')}"

    def frequentist(self) -> Estimates:
        """Return the point predictions and their intervals."""
        columns, places = self.classical(), Marginals(lambda: self.names, int)

        def one(name: str) -> Frequentist:
            return self._estimate(columns, places[name])

        return Estimates(self.settings, (), one, self.method, _no_test).about(self).using(columns)

    def bayesian(self) -> Beliefs:
        """Return the predictive distributions."""
        found = self.predictive()
        laws = Marginals(lambda: self.names, found.law)

        def one(name: str) -> Bayesian:
            return Bayesian(self.settings, laws[name], (None, self.prior[1]))

        side = Beliefs(self.settings, (), one, laws, self.prior, (_no_test, _no_test))
        side._hold(_find_joint=found.joint)
        return side.about(self).using(found.shortcuts)

    def rival_priors(self) -> dict[str, Any]:
        """Refuse: the prior belongs to the model."""
        raise NoAnswerError("Fit the model under each prior, and predict from each.")

    def checked(self) -> Any:
        """Refuse other priors, for the same reason."""
        return self.rival_priors()

    def _estimate(self, columns: Shortcuts, i: int) -> Frequentist:
        def interval() -> Region:
            low, high = columns["low"]()[i], columns["high"]()[i]
            return Region.between(low, high, self.settings.level)

        estimate = float(columns["estimate"]()[i])
        return Frequentist(
            self.settings, estimate, self.method, lambda: columns["se"]()[i], interval
        )


def _no_test() -> Any:
    raise NoAnswerError("A prediction has no hypothesis to test.")
