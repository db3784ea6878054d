"""The two schools' answers, side by side."""

from typing import TYPE_CHECKING, Any

from bothways.arrays import Real, Seed
from bothways.display import Scene, Table
from bothways.display.shown import Shown
from bothways.lazy import cached_property
from bothways.results import picture, tabulate
from bothways.results.analysis import Analysis
from bothways.results.behaviour import Behaviour, behaviour_of
from bothways.results.sensitivity import Sensitivity, sensitivity_of
from bothways.results.sides import Fixed, answer

if TYPE_CHECKING:
    import pandas as pd


class Comparison(Fixed, Shown):
    """One question put to both schools. It shows as a table, and cannot be changed.

    Each side is worked out when first used, from summaries of the data. If one has no answer,
    the table says why and the other still works.

    >>> from bothways import proportion
    >>> result = proportion(5, 6)
    >>> result.frequentist.interval, result.bayesian.posterior
    ([0.358765, 0.995789], Beta(a=5.5, b=1.5))
    """

    _analysis: Analysis

    def __init__(self, analysis: Analysis) -> None:
        self._hold(_analysis=analysis)

    @property
    def title(self) -> str:
        """What was analysed."""
        return self._analysis.title

    @property
    def level(self) -> float:
        """The level of both intervals."""
        return self._analysis.settings.level

    @cached_property
    def frequentist(self) -> Any:
        """The answer that rests on repeated sampling."""
        return answer(self._analysis.frequentist)

    @cached_property
    def bayesian(self) -> Any:
        """The answer that rests on the posterior distribution."""
        return answer(self._analysis.bayesian)

    def predict(self, *args: Any, **options: Any) -> "Comparison":
        """Predict new data both ways. The analysis that made this result names the arguments."""
        return Comparison(self._analysis.predict(*args, **options))

    def sensitivity(
        self, priors: Any = None, *, test_priors: Any = None, name: str | None = None
    ) -> Sensitivity:
        """Show how the Bayesian conclusion moves as the prior does.

        `priors` and `test_priors` are lists, or dicts by label. By default a proper prior is made
        from 1/8 to 8 times as wide, and so is the test prior. A reference prior is set against
        priors worth a quarter of the data, centred up to six standard errors from the estimate.
        With several quantities, `name` picks one; by default, the first.

        >>> from bothways import mean
        >>> factors = mean([1.2, 2.4, 1.3, 1.3, 0, 1, 1.8], null=0).sensitivity().factors
        >>> [round(factors[width].bf10, 1) for width in ("1/4 as wide", "as used")]
        [6.0, 14.9]
        """
        return sensitivity_of(self._analysis, priors, test_priors, name)

    def behaviour(
        self,
        truths: Real = None,
        *,
        name: str | None = None,
        threshold: float = 3,
        repeats: int | None = None,
        exact: bool | None = None,
        workers: Any = 1,
        rng: Seed = None,
    ) -> Behaviour:
        """Show how both procedures would do in repeated samples of this size.

        At each of `truths` it finds the intervals' coverage, the estimates' mean squared error
        and, given a null, the tests' power; at the null itself, that is their size. The frequentist
        rejects if p <= 1 - level, and the Bayesian if BF10 > `threshold`. Other parameters stay at
        their estimates. With several quantities, `name` picks the one to vary. The remaining
        options are those of `studies.coverage`.

        >>> from bothways import proportion
        >>> round(proportion(7, 10).behaviour(0.5).coverage["Frequentist"], 4)
        0.9785
        """
        options = {"exact": exact, "workers": workers, "rng": rng}
        return behaviour_of(self._analysis, truths, name, threshold, repeats, options)

    def table(self) -> Table:
        """Return the table that this result shows."""
        return tabulate.table(self._analysis, self.frequentist, self.bayesian)

    def to_frame(self) -> "pd.DataFrame":
        """Return a row for each school (and quantity), with the reason in `note` for any gap."""
        return tabulate.frame(self._analysis, self.frequentist, self.bayesian)

    def scene(self, *names: str) -> Scene:
        """Return the picture as data: prior, likelihood, posterior and both intervals.

        With several quantities there is a panel for each of `names`; by default, the first few.
        """
        return picture.scene(self._analysis, self.frequentist, self.bayesian, names)
