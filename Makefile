# Every target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test plain lint bench

run: .venv/.compiled
	$(BIN)/kmapp

# The kernels are compiled once, before the workers would each start on them.
test: .venv/.dev
	$(BIN)/python -c "from kmapp.analysis.warmup import compile_kernels; compile_kernels()"
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile $(ARGS)

# As a user has it: the wheel, with no extra. Every sample must open on every page.
plain: | $(BIN)/python
	$(BIN)/python -m venv .venv/plain
	.venv/plain/bin/python -m pip install --quiet .
	.venv/plain/bin/python -I tests/open_samples.py

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	for script in benchmarks/*.py; do $(BIN)/python $$script || exit; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.compiled: .venv/.app $(shell find kmapp -name '*.py')
	@echo "Compiling for this processor. The first time, that takes about half a minute."
	$(BIN)/python -m compileall -q kmapp
	$(BIN)/python -m kmapp.analysis.warmup
	touch $@

.venv/.dev: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/.app
