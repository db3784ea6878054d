import bothways as bw
import numpy as np
import pytest
from bothways.likelihood.interpolated import interpolated
from scipy import stats

N = 5000


def lifetimes():
    rng = np.random.default_rng(0)
    life, limit = 7 * rng.weibull(1.5, N), rng.exponential(20, N)
    return np.minimum(life, limit), life > limit


def test_it_is_the_likelihood_to_rounding_near_the_peak_and_far_from_it():
    x, censored = lifetimes()
    quick = interpolated(exact := bw.Likelihood(bw.Weibull, x, censored=censored))
    assert quick is not exact
    z = np.random.default_rng(1).normal(size=(60, 2)) * np.geomspace(0.1, 100, 60)[:, None]
    points = exact.best_point * np.exp(z * exact.standard_errors / exact.best_point)
    law = stats.weibull_min(points[:, :1], scale=points[:, 1:])
    theirs = np.where(censored, law.logsf(x), law.logpdf(x)).sum(axis=1)
    np.testing.assert_allclose(quick.at(points), theirs, rtol=1e-13)


def test_it_saves_passes_over_the_data():
    x, passes = np.random.default_rng(2).normal(3, 2, N), []

    def logpdf(x, mean, sd):
        passes.append(len(mean))
        return -np.log(sd) - ((x - mean) / sd) ** 2 / 2

    model = bw.Model(logpdf, {"mean": (None, None), "sd": (0, None)})
    quick = interpolated(bw.Likelihood(model, x))
    passes.clear()
    assert quick.log(3.1, 1.9) == pytest.approx(logpdf(x, np.array([3.1]), 1.9).sum(), rel=1e-13)
    assert passes == [1]


@pytest.mark.parametrize("bend", [0, 0.01], ids=["kinks", "nearly kinks"])
def test_a_rough_likelihood_is_left_alone(bend):
    model = bw.Model(lambda x, centre: -np.hypot(x - centre, bend), {"centre": (None, None)})
    exact = bw.Likelihood(model, np.random.default_rng(3).laplace(size=N))
    assert interpolated(exact) is exact


def test_a_large_fit_has_the_exact_posterior_and_profile():
    x = np.random.default_rng(4).normal(3, 2, N)
    fit = bw.fit(bw.Normal, x)
    exact = stats.t.interval(0.95, N - 1, x.mean(), stats.sem(x))
    np.testing.assert_allclose(list(fit.bayesian["mean"].interval), exact, atol=1e-6)
    reach = x.std() * np.sqrt(np.expm1(stats.chi2.ppf(0.95, 1) / N))
    profile = x.mean() - reach, x.mean() + reach
    np.testing.assert_allclose(list(fit.frequentist["mean"].interval), profile, atol=1e-9)


def test_a_prior_can_pull_the_posterior_out_of_the_polynomial_s_box():
    x = np.random.default_rng(5).normal(0, 1, N)
    prior = bw.Normal(mean=2, variance=1 / N)
    posterior = bw.fit(bw.Model.from_family(bw.Normal, sd=1), x, prior=prior).bayesian.posterior
    exact = stats.norm.interval(0.95, (x.mean() + 2) / 2, (2 * N) ** -0.5)
    np.testing.assert_allclose(list(posterior.interval()), exact, atol=1e-7)


def test_a_sample_too_long_for_the_cache_is_summed_whole():
    rng = np.random.default_rng(6)
    x, censored = rng.exponential(size=150_000), rng.random(150_000) < 0.3
    x[::2] = x[::2].round(2) + 0.01
    found = bw.Likelihood(bw.Exponential, x, censored=censored).log(np.array([0.5, 2]))
    exact = np.log([0.5, 2]) * (~censored).sum() - np.array([0.5, 2]) * x.sum()
    np.testing.assert_allclose(found, exact, rtol=1e-13)
