"""Time each analysis from the call to each thing that a user looks at, with both schools forced.

No peer does these jobs. Run: python -m benchmarks.interfaces
"""

import io
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import bothways as bw
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from benchmarks.timing import duration

SIZES = 200, 20_000, 200_000
ANALYSES: dict[str, Callable[[pd.DataFrame], Any]] = {
    "`mean`": lambda d: bw.mean(d["y"], null=0),
    "`two_means`": lambda d: bw.two_means(d["y"], d["x"], null=0),
    "`two_proportions`": lambda d: bw.two_proportions(
        d["yes"].sum(), len(d), len(d) // 3, len(d), null=0
    ),
    "`independence`": lambda d: bw.independence(pd.crosstab(d["g"], d["yes"])),
    "`fit`, gamma": lambda d: bw.fit(bw.Gamma, d["time"], rng=0),
    "`fit`, censored Weibull": lambda d: bw.fit(bw.Weibull, d["time"], censored=d["x"] > 1, rng=0),
    "`lm`": lambda d: bw.lm("y ~ x + g", d),
    "`glm`": lambda d: bw.glm("yes ~ x + g", d, rng=0),
    "`hierarchical`": lambda d: bw.hierarchical(d["y"], d["g"]),
    "`Trend.fit`, a discount": lambda d: bw.Trend(discount="unknown").fit(d["walk"], rng=0),
    "`Trend.fit`, two variances": lambda d: bw.Trend(W="unknown").fit(d["walk"], rng=0),
}


def data(n: int) -> pd.DataFrame:
    """Return n made-up rows, with a column for every analysis."""
    rng = np.random.default_rng(n)
    x, g = rng.normal(size=n), rng.integers(6, size=n)
    y = 0.3 * x + 0.2 * g + rng.normal(size=n)
    walk = rng.normal(0, 0.3, n).cumsum() + rng.normal(size=n)
    columns = {"x": x, "y": y, "yes": y > 0.5, "time": rng.gamma(3, 2, n), "walk": walk}
    return pd.DataFrame(columns | {"g": np.array(list("abcdef"))[g]})


def table(result: Any) -> None:
    """Make the text and the HTML, as a notebook does."""
    repr(result), result._repr_html_()


def picture(result: Any) -> None:
    """Draw the plot, as far as its pixels."""
    result.plot()
    plt.savefig(io.BytesIO())
    plt.close("all")


def timed(analyse: Callable[[Any], Any], frame: pd.DataFrame, look: Callable[[Any], Any]) -> str:
    """Return the time of one run."""
    start = time.perf_counter()
    look(analyse(frame))
    return duration(time.perf_counter() - start)


def memory(analyse: Callable[[Any], Any], frame: pd.DataFrame) -> str:
    """Return the most memory that making the table holds at once, beyond the data."""
    tracemalloc.start()
    table(analyse(frame))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{np.ceil(peak / 1e6):.0f} MB"


if __name__ == "__main__":
    frames = [data(n) for n in SIZES]
    heads = [*(f"Table, n = {n:,}" for n in SIZES), "Its memory"]
    heads += ["Data frame, n = 200", "Plot, n = 200"]
    print(f"| Analysis | {' | '.join(heads)} |\n{'|---' * (len(heads) + 1)}|")
    for name, analyse in ANALYSES.items():
        picture(analyse(frames[0]))  # imports and compilation are off the clock
        cells = [timed(analyse, frame, table) for frame in frames] + [memory(analyse, frames[-1])]
        cells += [timed(analyse, frames[0], look) for look in (lambda r: r.to_frame(), picture)]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
