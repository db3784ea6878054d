# Needs only Python 3.11+ and make. Each target installs what it uses.

PYTHON ?= python3
UV := $(or $(shell command -v uv 2>/dev/null),.tools/bin/uv)
RUN := $(UV) run --no-sync

.PHONY: install book pdf test lint lab exercises references bench clean

book: install  ## Run every page and build _build/html; a warning is an error
	$(RUN) python -m compileall -q lib
	$(RUN) python -m bothways.dynamic.warming
	$(RUN) jupyter-book build . --warningiserror

pdf: book  ## Print the book to _build/bothways.pdf; needs chromium
	$(RUN) python -m bothways.publishing.pdf _build/html/book/index.html _build/bothways.pdf

test: install  ## Everything that CI checks
	$(MAKE) --jobs 2 --old-file install lint book
	$(RUN) pytest --numprocesses 2 --dist loadfile

lint: install
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

lab: install  ## Open the pages as notebooks
	$(RUN) jupyter lab --LabApp.app_settings_dir=binder/settings

exercises: install  ## Regenerate exercises/ from solutions/
	$(RUN) python -m bothways.course

references: install  ## Refresh the outputs that pages are tested against; PAGES= picks some
	$(RUN) python -m tests.notebooks.refresh $(PAGES)

bench: book  ## Time the explorers, and the library beside its peers
	$(RUN) python -m benchmarks.explorers
	$(RUN) python -m benchmarks.interfaces
	$(RUN) python -m benchmarks.checks
	# PreliZ does not import under matplotlib 3.11.
	$(UV) run --locked --isolated --group peers --with "matplotlib<3.11" --with pybats --with nbdev python -W ignore -m benchmarks

install: | $(UV)
	$(UV) sync --locked

clean:
	rm -rf _build

.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet uv
