"""A distribution of a model's named parameters, however it was computed."""

from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from bothways import inputs
from bothways.arrays import Array, Real
from bothways.display import Panel, Scene, Table, curve, shade
from bothways.display.formatting import figure, percent
from bothways.distributions import Distribution, Region
from bothways.errors import ConvergenceError, ImproperError, InputError, NoAnswerError
from bothways.lazy import cached_property
from bothways.likelihood.parameters import Parameters

if TYPE_CHECKING:
    import pandas as pd

MOST_PANELS = 12
_EXTRA_FORMATS = {"R-hat": ".3f", "ESS": ".0f"}


class Fit(Distribution):
    """A posterior, as an approximation or a sampler finds it.

    With one parameter, this is its distribution. With several, `fit["name"]` is a marginal.

    Summaries (`mean`, `std`, `median`, `interval`, `hpd`, ...) then come as a dict by name.
    `problems` lists any reasons not to trust the result. A method raises them as an error unless
    it was given `check=False`. `cost` counts the evaluations of the log-density made before the
    result was returned, with those of the search for peaks. The optimisers leave it at 0.

    >>> import bothways as bw
    >>> model = bw.Model.from_family(bw.Poisson, prior=bw.Gamma(shape=2, rate=1))
    >>> round(bw.gauss_hermite(bw.Likelihood(model, [3, 5, 2])).mean(), 3)
    3.0
    """

    role = "posterior"  # its colour in a picture

    def __init__(self, parameters: Parameters, method: str, cost: int = 0) -> None:
        self.parameters, self.names = parameters, parameters.names
        self.method, self.cost = method, cost
        self.problems: list[str] = []
        self._evidence: float | str = f"{method} does not give the evidence."
        self.log_integral = np.nan  # of likelihood times prior, whether or not that is proper
        self._marginals: dict[int, Distribution] = {}

    def __getitem__(self, name: str) -> Distribution:
        """Return the marginal distribution of one parameter."""
        i = self.parameters.position(name)
        if i not in self._marginals:
            self._marginals[i] = self._marginal(i)
        return self._marginals[i]

    @property
    def converged(self) -> bool:
        """Whether the method passed all its checks."""
        return not self.problems

    @property
    def log_evidence(self) -> float:
        """The log of p(x). Its difference between two models is the log of their Bayes factor."""
        if isinstance(self._evidence, str):
            raise (ImproperError if "proper" in self._evidence else NoAnswerError)(self._evidence)
        return self._evidence

    def set_evidence(self, log_integral: float, proper_prior: bool) -> None:
        """Record the integral of likelihood times prior, which only a proper prior makes p(x)."""
        refusal = "The evidence needs a proper prior, given as distributions and not as a kernel."
        self.log_integral = float(log_integral)
        self._evidence = float(log_integral) if proper_prior else refusal

    def checked(self, check: bool) -> Self:
        """Return this result, unless `check` is on and it has problems."""
        if check and self.problems:
            raise ConvergenceError(
                f"{self.method} did not converge. {' '.join(self.problems)} To look into it, pass "
                "check=False or see this error's .result.",
                self,
            )
        return self

    def mean(self) -> Real:
        """Return each parameter's mean."""
        return self.parameters.named(self._mean())

    def var(self) -> Real:
        """Return each parameter's variance."""
        return self.parameters.named(self._var())

    def std(self) -> Real:
        """Return each parameter's standard deviation."""
        return self.parameters.named(np.sqrt(self._var()))

    def median(self) -> Real:
        """Return each parameter's median."""
        return self.parameters.named(self._each(lambda marginal: marginal.median()))

    def mode(self) -> Real:
        """Return the mode of each marginal."""
        return self.parameters.named(self._each(lambda marginal: marginal.mode()))

    def interval(self, level: float = 0.95) -> Any:
        """Return each parameter's equal-tailed interval."""
        return self._by_name(lambda name: self._interval_of(name, level))

    def hpd(self, level: float = 0.95) -> Any:
        """Return each parameter's highest-density region."""
        return self._by_name(lambda name: self[name].hpd(level))

    def table(self, level: float = 0.95) -> Table:
        """Return the table that this result shows."""
        columns, rows = self._columns(level), []
        keys = list(columns)
        for i, name in enumerate(self.names):
            centre, spread, low, high = (columns[key][i] for key in keys[:4])
            scale = (high - low) / 4
            centre = 0 if abs(centre) < 1e-5 * min(scale, abs(low), abs(high)) else centre
            ends = f"[{figure(low, 4, scale)}, {figure(high, 4, scale)}]"
            extras = (format(columns[key][i], _EXTRA_FORMATS.get(key, ".2g")) for key in keys[4:])
            rows.append([name, figure(centre, 4, scale), figure(spread, 4), ends, *extras])
        header = ["", *keys[:2], f"{percent(level)} interval", *keys[4:]]
        title = self.method if self.converged else f"NOT CONVERGED: {self.method}"
        return Table(rows, header, title=title, notes=[*self.problems, *self._notes()])

    def to_frame(self, level: float = 0.95) -> "pd.DataFrame":
        """Return the table's numbers in full, one row for each parameter."""
        import pandas as pd

        return pd.DataFrame(self._columns(level), index=list(self.names))

    def scene(self, *names: str, level: float = 0.95) -> Scene:
        """Return a picture of the marginals named, by default all, with their intervals shaded."""
        panels = []
        for name in self.names_to_draw(names):
            law, label = self[name], f"{percent(level)} interval"
            line = curve(law, role=self.role, faint=law.discrete)
            layers = [line, shade(law, self._interval_of(name, level), role=self.role, label=label)]
            height = "probability" if law.discrete else "density"
            panels.append(Panel(layers, xlabel=name, ylabel=height, ylim=(0, None)))
        title = self.table(level).title
        caption = "" if self.converged else title
        return Scene(*panels, description=f"Marginal distributions. {title}.", caption=caption)

    def plot(self, ax: Any = None) -> Any:
        """Draw `scene()` with matplotlib, on `ax` if given."""
        return self.scene().plot(ax)

    def names_to_draw(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """Return the names asked for, or all of them if they would fit in a picture."""
        if len(names or self.names) > MOST_PANELS:
            raise InputError(
                f"A picture holds {MOST_PANELS} parameters. Name some: {self.names[:2]}."
            )
        return names or self.names

    def expect(self, f: Callable[..., Real]) -> Any:
        """Return the mean of f, a function of the parameters by name."""
        return self._only.expect(inputs.function(f, "f"))

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()

    @abstractmethod
    def _marginal(self, i: int) -> Distribution: ...

    def _columns(self, level: float) -> dict[str, Array]:
        """Return a centre, a spread, low and high, and then any diagnostics."""
        low, high = self._each(lambda marginal: list(marginal.interval(level))).T
        try:
            return {"mean": self._mean(), "sd": np.sqrt(self._var()), "low": low, "high": high}
        except NoAnswerError:
            lower, middle, upper = self._each(lambda marginal: marginal.ppf([0.25, 0.5, 0.75])).T
            return {"median": middle, "IQR": upper - lower, "low": low, "high": high}

    def _interval_of(self, name: str, level: float) -> Region:
        return self[name].interval(level)

    def _notes(self) -> list[str]:
        known = not isinstance(self._evidence, str)
        return [f"Log evidence {self._evidence:.4f}"] if known else []

    def _each(self, ask: Callable[[Distribution], Any]) -> Array:
        return np.array([ask(self[name]) for name in self.names], dtype=float)

    def _by_name(self, ask: Callable[[str], Any]) -> Any:
        answers = {name: ask(name) for name in self.names}
        return answers if len(answers) > 1 else answers[self.names[0]]

    def _mean(self) -> Array:
        return self._each(lambda marginal: marginal.mean())

    def _var(self) -> Array:
        return self._each(lambda marginal: marginal.var())

    @cached_property
    def _only(self) -> Distribution:
        if len(self.names) > 1:
            raise NoAnswerError(
                f'That needs one parameter. Pick it first, as in ["{self.names[0]}"].'
            )
        return self[self.names[0]]

    def _support(self) -> tuple[Real, Real]:
        return self._only.support()

    def _logpdf(self, x: Real) -> Real:
        return self._only.logpdf(x)

    def _cdf(self, x: Real) -> Real:
        return self._only.cdf(x)

    def _sf(self, x: Real) -> Real:
        return self._only.sf(x)

    def _ppf(self, q: Real) -> Real:
        return self._only.ppf(q)

    def _isf(self, q: Real) -> Real:
        return self._only.isf(q)

    def _grid(self) -> Array:
        return self._only.grid()

    def _quadrature(self, fineness: int) -> tuple[Array, Array]:
        return self._only.quadrature(fineness)

    def _rvs(self, size: tuple[int, ...], rng: np.random.Generator) -> Real:
        return self._only.rvs(size, rng=rng)
