import bothways as bw
import mpmath as mp
import numpy as np
import pytest
from scipy.special import ndtri


def exact_z(x, m, y, n, odds):
    """Move all four cells by one amount, found by bisection in 80 digits."""
    with mp.workdps(80):
        low, high = -mp.mpf(min(m - x, y)), mp.mpf(min(x, n - y))
        for _ in range(260):
            d = (low + high) / 2
            a, b, c, e = x - d, m - x + d, y + d, n - y - d
            low, high = (d, high) if a * e > mp.mpf(odds) * b * c else (low, d)
        return float(d * mp.sqrt(1 / a + 1 / b + 1 / c + 1 / e))


@pytest.mark.parametrize("seed", range(30))
def test_the_score_limits_keep_their_digits_in_lopsided_tables(seed):
    rng = np.random.default_rng(seed)
    x, lost_x, y, lost_y = (int(10 ** rng.uniform(0, rng.choice([0.5, 12]))) for _ in range(4))
    table = x, x + lost_x, y, y + lost_y
    limits = bw.two_proportions(*table, contrast="odds ratio").frequentist.interval
    found = [exact_z(*table, limit) for limit in limits]
    np.testing.assert_allclose(found, ndtri([0.975, 0.025]), rtol=1e-7)


@pytest.mark.parametrize("table", [(1, 2, 79, 79), (4, 8, 14044672, 14044672), (0, 5, 3, 9)])
def test_an_empty_cell_leaves_the_interval_open_on_its_side(table):
    x, m, y, n = table
    low, high = bw.two_proportions(*table, contrast="odds ratio").frequentist.interval
    mirrored = bw.two_proportions(y, n, x, m, contrast="odds ratio").frequentist.interval
    assert (low, mirrored.high) == (0, np.inf)
    assert mirrored.low == pytest.approx(1 / high, rel=1e-9)


def test_a_difference_of_rates_whose_exposures_are_far_apart():
    # At the lower limit the first rate is best at 0, which leaves one Poisson count's score limit.
    y, t, z = 245_056_628_176, 335_197_581_470, ndtri(0.975)
    low = bw.two_rates(0, 0.37, y, t, contrast="difference").frequentist.interval.low
    assert -low * t - y == pytest.approx(z * z / 2 + z * np.sqrt(y + z * z / 4), rel=1e-4)
