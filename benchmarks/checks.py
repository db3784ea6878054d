"""Time every exercise's check on its model solution: python -m benchmarks.checks."""

import contextlib
import io
import time
from typing import Any

import numpy as np
from bothways import course

from benchmarks.timing import duration
from tests.notebooks.pages import all_pages, code_cells


def check_times() -> list[tuple[float, str]]:
    """Run the solutions, and return the seconds that each check took, with its exercise."""
    times, check = [], course.check

    def timed(name: str, *answer: Any, **parts: Any) -> None:
        start = time.perf_counter()
        check(name, *answer, **parts)._repr_html_()
        times.append((time.perf_counter() - start, name))

    course.check = timed
    for page in all_pages(["solutions"]):
        names: dict[str, Any] = {}
        with contextlib.chdir(page.parent), contextlib.redirect_stdout(io.StringIO()):
            for cell in code_cells(page):
                exec(cell.source, names)
    return times


if __name__ == "__main__":
    times = check_times()
    (slowest, name), median = max(times), float(np.median([seconds for seconds, _ in times]))
    print(f"{len(times)} checks: median {duration(median)}, slowest {duration(slowest)} ({name})")
