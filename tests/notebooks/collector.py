"""Run MyST pages under nbval.

On its own nbval would compare nothing, because it passes over cells with no execution count and
a MyST file has none. This collector attaches the committed outputs and sets the counts.
"""

from collections import defaultdict

import nbval.kernel
import pytest
from bothways.publishing.parallel import private_sockets
from jupyter_client import KernelManager
from nbval.plugin import IPyNbCell, IPyNbFile

from tests.notebooks.pages import FOLDERS, as_outputs, code_cells, read_reference, reference_of

nbval.kernel.KernelManager = lambda **options: KernelManager(**options, **private_sockets())

KERNEL = pytest.StashKey()
FORGET = """%reset -f
__import__("os").chdir({folder!r})
__import__("ipywidgets").Widget.close_all()
(lambda module: module.current.__init__())(__import__("bothways.course.session").course.session)
"""


class Page(IPyNbFile):
    """Pages take turns in one kernel, to save their imports. The build gives each a fresh one."""

    def setup(self):
        self.kernel = self.config.stash.get(KERNEL, None)
        if self.kernel is None or not self.kernel.is_alive():
            super().setup()
            self.config.stash[KERNEL] = self.kernel
            self.config.add_cleanup(super().teardown)
        request = self.kernel.execute_cell_input(FORGET.format(folder=str(self.path.parent)))
        reply = self.kernel.get_message("shell", timeout=60)
        assert (reply["parent_header"]["msg_id"], reply["content"]["status"]) == (request, "ok")
        self.kernel.await_idle(request, timeout=60)

    def teardown(self):
        if self.timed_out:
            super().teardown()

    def collect(self):
        self.skip_compare += ("text/html", "image/svg+xml")  # each has a text form beside it
        cells, reference = code_cells(self.path), reference_of(self.path, self.config.rootpath)
        if not reference.exists():
            yield Unreferenced.from_parent(self, name="reference", problem="has no reference")
            return
        records = read_reference(reference)
        if len(records) != len(cells):
            problem = f"has {len(cells)} cells, but its reference has {len(records)}"
            yield Unreferenced.from_parent(self, name="reference", problem=problem)
            return
        for number, (cell, record) in enumerate(zip(cells, records, strict=True)):
            cell.outputs, cell.execution_count = as_outputs(record), number + 1
            raises = "raises-exception" in cell.metadata.get("tags", [])
            options = defaultdict(bool, check=True, check_exception=raises)
            name = f"cell {number}"
            yield IPyNbCell.from_parent(
                self, name=name, cell_num=number, cell=cell, options=options
            )


class Unreferenced(pytest.Item):
    def __init__(self, *, problem, **arguments):
        super().__init__(**arguments)
        self.problem = problem

    def runtest(self):
        advice = "Run `make references`, and read what it writes."
        pytest.fail(f"{self.path.name} {self.problem}. {advice}", pytrace=False)


def pytest_collect_file(file_path, parent):
    in_book = any(file_path.is_relative_to(parent.config.rootpath / name) for name in FOLDERS)
    if in_book and file_path.suffix == ".md":
        return Page.from_parent(parent, path=file_path)
    return None
