"""Grade a folder of submissions, several at a time."""

import hashlib
import json
import os
import re
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from queue import SimpleQueue

from bothways import inputs
from bothways.course import Bank, Mark, Verdict
from bothways.course.wire import Json
from bothways.display.progress import progress_bar
from bothways.errors import InputError
from bothways.grading import reports, sandbox, storage
from bothways.grading.assignment import Assignment, Place
from bothways.grading.kernel import Kernel
from bothways.grading.limits import Limits
from bothways.grading.records import Gradebook, Record
from bothways.grading.running import Run
from bothways.grading.submissions import Submission, collect

# Slow imports, made once for the whole class if any notebook has a sign of needing them.
_POPULAR = {
    "scipy.stats": r"\bstats\b",
    "matplotlib.pyplot": r"matplotlib|\.plot\(",
    "pandas": r"pandas",
    "ipywidgets": r"ipywidgets",
    "bothways.linear": r"\b(?:lm|glm|anova|hierarchical|staged)\(",
}
# Numba cannot use its cache in the sandbox, and compiling could take most of a cell's time.
_DYNAMIC = r"\b(?:DLM|Trend|Seasonal|Regression)\("
_COMPILE = "__import__('bothways.dynamic.warming').dynamic.warming.warm_up()"


def grade(
    assignment: Place,
    submissions: Place,
    *,
    limits: Limits | None = None,
    workers: int | None = None,
    again: bool = False,
    no_sandbox: bool = False,
) -> Gradebook:
    """Grade a folder, and write the reports to a new folder in the assignment's `results`.

    A notebook that has been marked under the same checks and limits is not run `again`, so an
    interrupted run picks up where it stopped. `workers` is the number of cores by default.
    `no_sandbox=True` lets the students' code read and change all that you can.
    """
    home, folder = Path(assignment).resolve(), Path(submissions).resolve()
    workers = inputs.whole(_cores() if workers is None else workers, "workers", 1, 1024)
    inputs.instance(no_sandbox, "no_sandbox", bool, "True or False")
    if os.name != "posix":
        raise InputError("Grading needs Linux or macOS. On Windows, run it under WSL 2.")
    marker = _Marker(home, limits or Limits(), no_sandbox)
    setting = marker.assignment
    private = [home, folder, *map(Path, setting.sources)]
    wrapper = [] if no_sandbox else sandbox.bubblewrap(private, marker.limits)
    ours = [home, *(home / name for name in ("bank", "handouts", "results"))]
    found = collect(folder, setting, marker.limits, skip=ours)
    if waiting := [s for s in found if s.cells and (again or not marker.recall(s))]:
        _mark_all(waiting, marker, wrapper, min(workers, len(waiting)))
    runs = [int(p.name[4:]) for p in home.glob("results/run-*") if p.name[4:].isdecimal()]
    place = home / "results" / f"run-{max(runs, default=0) + 1:03}"
    book = Gradebook(place, setting.title, setting.questions, [s.record for s in found])
    with storage.new_folder(place) as draft:
        reports.write(book, draft)
    return book


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _mark_all(waiting: list[Submission], marker: "_Marker", wrapper: list[str], count: int) -> None:
    code = "\n".join(cell for submission in waiting for cell in submission.cells)
    imports = [f"__import__({name!r})" for name, sign in _POPULAR.items() if re.search(sign, code)]
    imports += [_COMPILE] if re.search(_DYNAMIC, code) else []
    imports += marker.assignment.imports
    idle: SimpleQueue[Kernel] = SimpleQueue()

    def mark(submission: Submission) -> None:
        kernel = idle.get()
        try:
            marker.mark(submission, kernel)
        finally:
            idle.put(kernel)

    with ExitStack() as stack:
        kernels = []
        for _ in range(count):
            kernels.append(kernel := Kernel(wrapper, marker.limits, imports))
            stack.callback(kernel.close)
            idle.put(kernel)
        pool = ThreadPoolExecutor(count)
        stack.callback(pool.shutdown, cancel_futures=True)
        for kernel in kernels:
            stack.callback(kernel.cancelled.set)
        bar = stack.enter_context(progress_bar("Grading", len(waiting)))
        for done in as_completed([pool.submit(mark, submission) for submission in waiting]):
            done.result()
            bar.update()


class _Marker:
    """Holds the bank and the secret, and stores each submission's marks as soon as it has them."""

    def __init__(self, home: Path, limits: Limits, no_sandbox: bool) -> None:
        self.home, self.limits = home, limits
        self.assignment, self.bank = Assignment.load(home), Bank(home / "bank")
        checks = [file.read_text("utf-8") for file in sorted(home.glob("bank/*.py"))]
        self._terms = _digest(checks, asdict(limits), no_sandbox, version("bothways"))
        self._lock = threading.Lock()  # an author's checks need not be safe in threads

    def recall(self, submission: Submission) -> bool:
        """Fill in the marks from an earlier run, if there are any."""
        with suppress(InputError, KeyError, TypeError):
            _copy(Record.from_json(storage.load(self._file(submission), "marks")), submission)
            return True
        return False

    def mark(self, submission: Submission, kernel: Kernel) -> None:
        """Run a notebook, and compare its answers out here."""
        code = submission.record.version
        # Any edit changes the hidden inputs, so those seen in feedback are of no use.
        seed = _digest(self.assignment.secret, code, submission.cells)
        marks = Record("", "", "graded")
        probes: dict[str, Json] = {question.name: {} for question in self.assignment.questions}
        with self._lock:
            problems = self.assignment.problems(code, self.bank)
        for name, problem in problems.items():
            with self._consulting(name, marks):
                probes[name] = problem.probe(name + seed)
        run = Run(kernel, submission.cells, self.assignment.versions[code].givens, probes)
        marks.notes = run.notes()
        if not run.finished:
            marks.status = "out of time"
        for name in filter(probes.get, problems):
            with self._consulting(name, marks):
                verdict = problems[name].judge(probes[name], run.replies[name])
                marks.verdicts[name] = _explained(verdict)
        storage.save(self._file(submission), "marks", asdict(marks))
        _copy(marks, submission)

    @contextmanager
    def _consulting(self, name: str, marks: Record) -> Iterator[None]:
        """Run an author's check, a fault in which must neither cost marks nor stop the class."""
        try:
            with self._lock:
                yield
        except Exception as fault:
            marks.status = "check failed"
            marks.flags.append(storage.plain(f"The check of {name} raised {fault!r}."))

    def _file(self, submission: Submission) -> Path:
        key = self._terms, self.assignment.secret, submission.record.version, submission.cells
        return self.home / "results" / "cache" / f"{_digest(key)}.json"


def _explained(verdict: Verdict) -> Verdict:
    blank = Mark("unanswered", "Either course.check was given no answer, or its cell failed.")
    return Verdict(
        {k: blank if m.outcome == blank.outcome else m for k, m in verdict.parts.items()}
    )


def _copy(marks: Record, submission: Submission) -> None:
    record = submission.record
    record.verdicts, record.notes = marks.verdicts, marks.notes
    record.flags += marks.flags
    if marks.status != "graded":
        record.status = marks.status


def _digest(*things: object) -> str:
    return hashlib.sha256(json.dumps(things).encode()).hexdigest()
