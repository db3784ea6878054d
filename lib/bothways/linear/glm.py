"""Generalised linear models, fitted both ways."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from bothways import inputs
from bothways.arrays import Seed
from bothways.errors import InputError
from bothways.linear import outlook
from bothways.linear.columns import names_in
from bothways.linear.design import Design, Extras
from bothways.linear.formulas import read_design
from bothways.linear.generalised import KINDS
from bothways.linear.model import settings_of
from bothways.linear.outcomes import with_outcomes_coded
from bothways.linear.problem import Problem
from bothways.linear.regression import Regression
from bothways.linear.responses import FAMILIES, Response
from bothways.linear.restriction import Restriction
from bothways.linear.squares import Squares
from bothways.linear.weighed import Generalised
from bothways.results import Comparison, IntervalKind
from bothways.results.sides import Unanswered, answer
from bothways.testing.hypothesis import Alternative

if TYPE_CHECKING:
    import pandas as pd


def glm(
    formula: Any,
    data: Any = None,
    family: Literal["binomial", "poisson", "gamma", "quasibinomial", "quasipoisson"] = "binomial",
    link: str | None = None,
    trials: Any = None,
    offset: Any = None,
    *,
    exposure: Any = None,
    intercept: bool = True,
    null: Any = None,
    alternative: Alternative = "two-sided",
    test: Literal["auto", "wald", "likelihood-ratio"] = "auto",
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
    prior: Any = None,
    test_prior: Any = None,
    nan_policy: inputs.NanPolicy = "raise",
    draws: int | None = None,
    rng: Seed = None,
) -> "GeneralisedModel":
    """Fit link(mean) = X beta + offset both ways. Formulas, arrays and `null` are as in `lm`.

    The first link of each family is its default:

    - "binomial": logit, probit, cloglog, log, identity. The response counts successes in `trials`,
      or is 0 or 1, "no" or "yes", "false" or "true".
    - "poisson": log, identity, sqrt. For a rate give the `exposure`, whose log is the `offset`.
    - "gamma": inverse, log, identity. The shape is unknown, and the same in every row.
    - "quasibinomial" and "quasipoisson" are for overdispersed counts: the variance is an unknown
      multiple of the usual one. The Bayesian side then rests on a quasi-likelihood, with that
      multiple integrated out. There is no AIC, and only means can be predicted.

    `trials`, `offset` and `exposure` can name columns.

    The frequentist side has maximum likelihood by scoring.
    One coefficient's test and interval are Wald's, unless the log-likelihood is far from a
    parabola, as it is near separation: then they are the likelihood ratio's, and the table says
    so. `test` can insist on either. Several are always tested by the likelihood ratio. If the data
    are separated there is no estimate, and that side names the term responsible.

    The Bayesian side weights `draws` draws from near the peak, when first used. `prior` is by
    default `WeakPrior()`. It can be "flat", a `MultivariateNormal`, or a dict of distributions by
    name, in which anything left out keeps the default. A gamma's shape is called "gamma_shape",
    and by default 1 / root(shape) is exponential with mean 1. Bayes factors use `test_prior`, or
    else a proper `prior`, or else `WeakPrior(0.5)`. H0 has the same prior, given H0.

    >>> data = {"x": [0, 1, 2, 3, 4, 5], "y": [0, 0, 1, 0, 1, 1]}
    >>> result = glm("y ~ x", data, rng=0)
    >>> result.frequentist["x"].interval
    [-0.0658187, 4.15923]
    >>> glm("y ~ x", data, test="wald").frequentist["x"].interval
    [-0.574607, 3.00266]
    >>> round(result.bayesian["x"].estimate, 1)
    1.3
    """
    inputs.choice(family, "family", FAMILIES)
    inputs.choice(test, "test", KINDS)
    response = FAMILIES[family](link)
    extras = _extras(response, trials, offset, exposure)
    if response.name == "binomial":
        formula, data = with_outcomes_coded(formula, data)
    design = read_design(formula, data, extras, nan_policy, intercept, response.domain)
    if response.name == "binomial":
        _require_enough_trials(design, response.quasi)
    layout = design.layout
    settings = settings_of(layout, level, interval, null, alternative, prior, test_prior)
    squares = Squares.of(layout, design.x, design.y, design.extras.get("trials"), rough=True)
    problem = Problem.of(response, design, squares)
    draws = None if draws is None else inputs.whole(draws, "draws", 1000, 2e8 / len(problem.z))
    seed = inputs.seed(rng)
    model = Generalised(settings, layout, squares, problem, design.labels, test, draws, seed)
    model.predictors = design.predictors()
    model.columns = {name: given for name, (given, _) in extras.items() if isinstance(given, str)}
    return GeneralisedModel(model.checked())


class GeneralisedModel(Regression):
    """A fitted `glm`, with its tests, predictions, analysis of deviance and diagnostics."""

    _analysis: Generalised

    def predict(
        self,
        new: Any,
        *,
        mean: bool = False,
        trials: Any = None,
        offset: Any = None,
        exposure: Any = None,
    ) -> Comparison:
        """Predict an observation at each new row, or with `mean=True` its mean or probability.

        Give `new` as for `lm`. If the model has `trials`, an `offset` or an `exposure`, so must the
        new rows. If those were named columns, they are looked for in `new` under the same names.

        >>> counts = glm([2, 3, 6, 7, 8, 9], [0, 1, 2, 3, 4, 5], family="poisson")
        >>> round(counts.predict(6, mean=True).frequentist.estimate, 2)
        13.16
        """
        inputs.switches(mean=mean)
        model = self._analysis
        present = (
            names_in(new, "new") if isinstance(new, Mapping) or hasattr(new, "columns") else ()
        )
        found = {name: column for name, column in model.columns.items() if column in present}
        trials = found.get("trials") if trials is None else trials
        if offset is None and exposure is None:
            offset, exposure = found.get("offset"), found.get("exposure")
        if offset is None and exposure is None and model.problem.offset.any():
            raise InputError(
                "The model has an offset or exposure, so pass offset= or exposure= for the new "
                "rows too."
            )
        if trials is None and not mean and model.problem.trials.max() > 1:
            raise InputError("Pass trials= for the new rows, or mean=True for the probability.")
        extras = _extras(model.problem.response, trials, offset, exposure)
        return outlook.generalised(model, model.layout.new_rows(new, extras), mean).result()

    def terms(self) -> "pd.DataFrame":
        """Return the analysis of deviance, with a Bayes factor beside each test.

        Each term is tested after all the others, except the interactions that contain it (type
        II). An entry with no answer is missing, and `note` says why.
        """
        import pandas as pd

        model, layout, table = self._analysis, self._analysis.layout, {}
        for term in layout.terms[layout.constant == 1 :]:
            higher = Restriction.on(layout.names, layout.containing(term))
            own = Restriction.of_term(layout, term)
            rows = np.vstack([own.rows, higher.rows])
            both, base = Restriction(layout.names, rows, np.zeros(len(rows))), higher or None
            table[term.name] = _term_row(model, both, base)
        columns = ["df", "deviance", "statistic", "pvalue", "log_bf10", "note"]
        return pd.DataFrame(list(table.values()), index=list(table), columns=columns)


def _term_row(model: Generalised, null: Restriction, base: Restriction | None) -> list[Any]:
    count = len(null) - len(base or ())

    def classical() -> list[float]:
        fall = model.deviance(null) - model.deviance(base)
        test = model.deviance_test(fall, count)
        return [fall, test.statistic, test.pvalue]

    def bayesian() -> list[float]:
        return [model.log_evidence_given(base) - model.log_evidence_given(null)]

    row, note = [count], ""
    for find, width in (classical, 3), (bayesian, 1):
        if isinstance(found := answer(find), Unanswered):
            note, found = note or str(found.error), [np.nan] * width
        row += found
    return [*row, " ".join([note, *model.cautions()]).strip()]


def _extras(response: Response, trials: Any, offset: Any, exposure: Any) -> Extras:
    if trials is not None and response.name != "binomial":
        raise InputError(
            f"trials is given, but the family is {response.name}. It is for the binomial."
        )
    if exposure is not None and offset is not None:
        raise InputError("offset and exposure are both given. Add log(exposure) to the offset.")
    if exposure is not None and (response.name == "binomial" or response.link_name != "log"):
        raise InputError(
            'exposure multiplies a mean under the log link. For a rate, use family="poisson".'
        )
    return {
        "trials": (trials, inputs.SIZE),
        "offset": (offset, inputs.REAL),
        "exposure": (exposure, inputs.POSITIVE),
    }


def _require_enough_trials(design: Design, quasi: bool) -> None:
    if quasi and np.max(design.extras.get("trials", 1)) == 1:
        raise InputError(
            'Single outcomes cannot be overdispersed. Give trials=, or use family="binomial".'
        )
    if "trials" in design.extras:
        inputs.counts_out_of(design.y, design.extras["trials"])
    elif design.y.max() > 1:
        raise InputError(
            f"The response has the value {design.y.max():.0f}, but without trials= a binomial "
            'response must be 0 or 1. For counts with no limit, use family="poisson".'
        )
