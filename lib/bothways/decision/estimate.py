"""The Bayes estimate: the value that minimises the posterior expected loss."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bothways import inputs
from bothways.arrays import Real, plain
from bothways.decision import search
from bothways.decision.convex import QuadraticLoss
from bothways.decision.losses import EVERYWHERE, Loss, as_loss
from bothways.display import Line, Panel, Rule, Scene, Table, curve
from bothways.display.formatting import figure
from bothways.display.shown import Shown
from bothways.distributions import Distribution
from bothways.errors import InputError, NoAnswerError
from bothways.lazy import cached_property


def bayes_estimate(
    posterior: Distribution, loss: Any = None, *, among: Real = None, bounds: Any = None
) -> "BayesEstimate":
    """Return the d that minimises E[loss(d, theta)], where theta follows `posterior`.

    `loss` is one of the library's, quadratic by default, or any function of (estimate, truth).
    The expected value of such a function is scanned for valleys, and the deepest is followed to
    about five digits of the posterior's spread. The estimate can be any number, unless `among`
    lists the choices or `bounds=(low, high)` limits them. If several tie, it is one of them.

    >>> from bothways import Gamma, LinearLoss
    >>> rate = Gamma(shape=3, rate=2)
    >>> round(bayes_estimate(rate, LinearLoss(under=9, over=1)).estimate, 4)  # the 90% quantile
    2.6612
    >>> relative = bayes_estimate(rate, lambda d, theta: (d / theta - 1) ** 2)
    >>> round(relative.estimate, 4), round(relative.risk, 4)
    (0.5, 0.5)
    """
    words = "the distribution of one quantity (of several, take a marginal with [...])"
    inputs.instance(posterior, "posterior", Distribution, words)
    posterior.require_proper()
    loss = QuadraticLoss() if loss is None else as_loss(loss)
    if among is not None and bounds is not None:
        raise InputError("Both among and bounds are given; give at most one.")
    if among is not None:
        posterior.require_single("among=")
        choices = np.unique(inputs.vector(among, "among"))
        return BayesEstimate(loss.best_among(posterior, choices), posterior, loss)
    if bounds is None or (limits := inputs.bounds(bounds, "bounds")) == EVERYWHERE:
        return BayesEstimate(loss.best(posterior), posterior, loss)
    return BayesEstimate(loss.best_within(posterior, limits), posterior, loss)


@dataclass(frozen=True, eq=False, repr=False)
class BayesEstimate(Shown):
    """The `estimate` that is best for this posterior and loss, and its posterior `risk`."""

    estimate: Real
    posterior: Distribution
    loss: Loss

    @cached_property
    def risk(self) -> float:
        """The expected loss of the estimate.

        It is infinite if the tails are too heavy, as for a Cauchy's median. That estimate is
        still best, in that the difference between its loss and any other's has a negative mean.
        """
        return float(self.expected_loss(self.estimate))

    def expected_loss(self, estimates: Real) -> Real:
        """Return the posterior expected loss of any other estimates."""
        self.posterior.require_single("An expected loss")
        values = inputs.numbers(estimates, "estimates")
        found = [self.loss.expected(self.posterior, float(each)) for each in np.ravel(values)]
        return plain(np.reshape(found, np.shape(values)))

    def table(self) -> Table:
        """Return the table that this result shows."""
        if self.posterior.shape:
            return Table([["Estimates", self.estimate]], ["Loss", str(self.loss)])
        low, high = self.posterior.ppf([0.1, 0.9])
        rows = [("Estimate", figure(self.estimate, 4, high - low)), ("Posterior risk", self.risk)]
        return Table(rows, ["Loss", str(self.loss)], title="Bayes estimate")

    def line(self, over: tuple[float, float], **options: Any) -> Line:
        """Return the expected loss across a range, to the accuracy of a picture."""
        if self.risk == np.inf:
            raise NoAnswerError("The expected loss is infinite, so it cannot be drawn.")
        x = np.linspace(*inputs.bounds(over, "over"), 161)
        return Line(x, self.loss.roughly(*search.atoms(self.posterior), x), **options)

    def scene(self) -> Scene:
        """Return the posterior and the expected loss, with the estimate marked on both."""
        self.posterior.require_single("A picture")
        ends = [*self.posterior.ppf([0.002, 0.998]), self.estimate]
        margin = np.ptp(ends) / 10 or 1
        over = min(ends) - margin, max(ends) + margin
        mark = Rule(x=self.estimate, label="Bayes estimate")
        shape = curve(self.posterior, over, role="posterior", label="Posterior")
        height = "probability" if self.posterior.discrete else "density"
        panels = [Panel([shape, mark], xlabel="θ", ylabel=height)]
        if self.risk < np.inf:
            losses = self.line(over, role="first", label="Expected loss")
            panels.append(Panel([losses, mark], xlabel="estimate", ylabel="expected loss"))
        return Scene(
            *panels, description="The posterior, with the estimate of least expected loss."
        )
