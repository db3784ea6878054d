"""What is read from a finished pass."""

from math import inf, isnan, log

from bothways.arrays import Array
from bothways.dynamic.recursion.compiling import compiled
from bothways.dynamic.recursion.factors import at, spread

_MOST_DOUBLINGS = 8


@compiled
def multiply_out(factors: Array, scales: Array, out: Array) -> None:
    """Write each factor's matrix, times its scale. A diffuse state has inf, and 0 beside it."""
    T, n, p, _ = out.shape
    for t in range(T):
        for s in range(n):
            factor, C = factors[t, s], out[t, s]
            scale = scales[t, s] if scales.size > 1 else scales[0, 0]
            for k in range(p):
                d = C[k, k] = factor[at(k, k)] * scale if factor[at(k, k)] else 0.0
                for j in range(k):
                    C[k, j] = w = d * factor[at(k, j)] if d < inf else 0.0
                    for i in range(j + 1):
                        C[j, i] += w * factor[at(k, i)]
                    if d == inf and factor[at(k, j)]:
                        C[j, j] = inf
            for j in range(p):
                for i in range(j):
                    C[i, j] = C[j, i] = C[j, i] if C[i, i] + C[j, j] < inf else 0.0


@compiled
def variances(factors: Array, F: Array, out: Array) -> None:
    """Write F_t' C_t F_t for every time and series."""
    for t in range(len(factors)):
        for s in range(factors.shape[1]):
            out[t, s] = spread(factors[t, s], F[t])[0]


@compiled
def add_up(y: Array, f: Array, Q: Array, sums: Array, running: Array) -> None:
    """Add 1, e_t^2 / Q_t and log Q_t to a series' sums, for each observation with a forecast.

    Two more rows carry what rounding took from those sums, as in Kahan's summation. Without them a
    long series' likelihood is too rough to integrate. `running`, unless it is empty, gets the sums
    at every time.
    """
    last, its_log = 1.0, 0.0  # Q_t usually settles, and logarithms are slow
    for t in range(len(y)):
        for s in range(y.shape[1]):
            if not isnan(y[t, s]) and Q[t, s] != inf:
                error = y[t, s] - f[t, s]
                if Q[t, s] != last:
                    last, its_log = Q[t, s], log(Q[t, s])
                sums[0, s] += 1
                for row in range(1, 3):
                    term = error * error / Q[t, s] if row == 1 else its_log
                    term, before = term + sums[row + 2, s], sums[row, s]
                    sums[row, s] = after = before + term
                    sums[row + 2, s] = term - (after - before) if abs(after) < inf else 0.0
            for row in range(len(running)):
                running[row, t, s] = sums[row, s]


@compiled
def runs_away(ratios: Array, climbs: Array) -> int:
    """Return the first time by which Q_t / V_t has doubled again and again, or else -1.

    A gap or an intervention raises it once, however far, and then it falls back. Each series has
    a row of `climbs`: its least ratio, the ratio at the last doubling, and the doublings so far.
    """
    for t in range(len(ratios)):
        for s in range(len(climbs)):
            ratio, (least, last, doublings) = ratios[t, s], climbs[s]
            if ratio <= 2 * least and ratio < inf:
                climbs[s, 0], climbs[s, 1], climbs[s, 2] = min(least, ratio), ratio, 0.0
            elif 2 * last < ratio < inf:
                climbs[s, 1], climbs[s, 2] = ratio, doublings + 1
                if doublings + 1 >= _MOST_DOUBLINGS:
                    return t
    return -1
