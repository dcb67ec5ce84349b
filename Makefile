# Every target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin

# The checks install with uv, which takes seconds and lets their two environments share one download.
# It leaves bytecode to be written on first import; without that, every process would compile every library anew.
INSTALL := $(BIN)/uv pip install --quiet --system-certs
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run dev test plain lint bench

# Idle BLAS and OpenMP threads spin, on cores that other checks need. kmapp's own threads stay as they are.
test plain: export OPENBLAS_NUM_THREADS = 1
test plain: export OMP_NUM_THREADS = 1

run: .venv/.compiled
	$(BIN)/kmapp

dev: .venv/.dev

# The kernels are compiled once, before the workers would each start on them.
# Files are dealt in the order of their names, so the browser's long ones come early and the short doctests last.
test: .venv/.dev
	$(BIN)/python -c "from kmapp.analysis.warmup import compile_kernels; compile_kernels()"
	$(BIN)/pytest -q -n logical --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

# As a user has it: the wheel, with no extra. Every sample must open on every page.
plain: | $(BIN)/uv
	$(BIN)/python -m venv --clear --without-pip .venv/plain
	$(INSTALL) --python .venv/plain .
	.venv/plain/bin/python -I tests/open_samples.py

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	for script in benchmarks/*.py; do $(BIN)/python $$script || exit; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(BIN)/uv: | $(BIN)/python
	$(BIN)/python -m pip install --quiet "uv>=0.14"

.venv/.app: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.compiled: .venv/.app $(shell find kmapp -name '*.py')
	@echo "Compiling for this processor. The first time, that takes about half a minute."
	$(BIN)/python -m compileall -q kmapp
	$(BIN)/python -m kmapp.analysis.warmup
	touch $@

.venv/.dev: pyproject.toml requirements.txt | $(BIN)/uv
	$(INSTALL) --python .venv --editable ".[dev]"
	touch $@ .venv/.app
