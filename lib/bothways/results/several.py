"""Each school's answer about several named quantities, with one test of them all."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from bothways import inputs
from bothways.distributions import Region
from bothways.lazy import cached_property
from bothways.results.settings import Settings
from bothways.results.sides import Evidence, Fixed, Tested, Weighed, answer
from bothways.testing.hypothesis import Test

if TYPE_CHECKING:
    import pandas as pd


class Several(Fixed):
    """`side[name]` is the answer about one quantity. Numbers come as a Series, by name."""

    names: tuple[str, ...]
    _find_one: Callable[[str], Any]
    _found: dict[str, Any]

    def _list(self, names: Sequence[str], one: Callable[[str], Any]) -> None:
        self._hold(names=tuple(names), _find_one=one, _found={})

    def _one(self, name: str) -> Any:
        if name not in self._found:
            self._found[name] = answer(lambda: self._find_one(name))
        return self._found[name]

    @cached_property
    def _choices(self) -> dict[str, None]:
        return dict.fromkeys(self.names)  # searching the tuple would be slow for a large table

    def __getitem__(self, name: str) -> Any:
        inputs.choice(name, "The name", self._choices)
        return self._one(name)

    @property
    def estimate(self) -> "pd.Series[float]":
        """Each quantity's estimate."""
        return self._each("estimate")

    @property
    def interval(self) -> dict[str, Region]:
        """Each quantity's interval. The level holds for each alone, not for all at once."""
        return {name: self._one(name).interval for name in self.names}

    def __repr__(self) -> str:
        return f"{type(self).__name__} for {len(self.names)} quantities"

    def _each(self, attribute: str) -> "pd.Series[float]":
        import pandas as pd

        values = np.array(self._values(attribute), dtype=float)
        return pd.Series(values, self._index.view(), name=attribute, copy=False)

    def _values(self, attribute: str) -> Any:
        return [getattr(self._one(name), attribute) for name in self.names]

    @property
    def _index(self) -> Any:
        return _index_of(self.names)


class FrequentistSet(Several, Tested):
    """Estimates, standard errors and intervals by name. `more` holds what one analysis adds."""

    method: str

    def __init__(
        self,
        settings: Settings,
        names: Sequence[str],
        one: Callable[[str], Any],
        method: str,
        test: Callable[[], Test],
        **more: Any,
    ) -> None:
        self._list(names, one)
        self._hold(settings=settings, method=method, _find_test=test, **more)

    @property
    def se(self) -> "pd.Series[float]":
        """Each estimate's standard error."""
        return self._each("se")


class BayesianSet(Several, Weighed):
    """The joint `posterior`, and summaries of its marginals by name."""

    posterior: Any
    prior: Any
    prior_name: str

    def __init__(
        self,
        settings: Settings,
        names: Sequence[str],
        one: Callable[[str], Any],
        posterior: Any,
        prior: tuple[Any, str],
        evidence: Evidence,
    ) -> None:
        self._list(names, one)
        self._hold(settings=settings, posterior=posterior, prior=prior[0], prior_name=prior[1])
        self._hold(_evidence=evidence)

    @property
    def sd(self) -> "pd.Series[float]":
        """Each quantity's posterior standard deviation."""
        return self._each("sd")


@lru_cache(maxsize=64)
def _index_of(names: tuple[str, ...]) -> Any:
    import pandas as pd

    return pd.Index(names)
