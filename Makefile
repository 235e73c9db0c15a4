# Every target sets up what it needs in .venv. Needs Python 3.11, 3.12 or 3.13.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
PARALLEL := --numprocesses auto --maxprocesses 4 --dist worksteal

.PHONY: setup demo test test-slow test-lowest test-stanza test-wheel lint bench

.venv/.base: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14) and "Python 3.11, 3.12 or 3.13 is needed: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	@touch $@

.venv/.dev: .venv/.base
	$(PIP) --editable '.[dev]'
	@touch $@

setup: .venv/.base
	$(BIN)/dcse fetch model

demo: setup
	$(BIN)/dcse demo

test: .venv/.dev setup
	$(BIN)/pytest $(PARALLEL)

# Needs chromium, rclone, and ip as root; a test that lacks one skips. dask-kubernetes brings a schema.
test-slow: .venv/.dev setup
	$(PIP) --no-deps dask-kubernetes
	$(BIN)/pytest $(PARALLEL) -m slow

# The quick tests on the lowest versions that pyproject.toml allows. Some of those have no build for Python 3.13.
test-lowest: setup
	$(PYTHON) -m venv .venv-lowest
	$(PYTHON) .ci/lowest >.venv-lowest/constraints.txt
	.venv-lowest/bin/python -m pip install --quiet --constraint .venv-lowest/constraints.txt --editable '.[dev]'
	NUMBA_CACHE_DIR=$(CURDIR)/.venv-lowest/numba .venv-lowest/bin/pytest $(PARALLEL)

# In an environment of its own, so that the others stay without torch.
test-stanza: setup
	$(PYTHON) -m venv .venv-stanza
	.venv-stanza/bin/python -m pip install --quiet --constraint constraints.txt torch
	.venv-stanza/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[stanza]' hypothesis pytest
	.venv-stanza/bin/pytest -m stanza tests/parsing

test-wheel: .venv/.dev setup
	bash .ci/wheel

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.dev setup
	$(BIN)/python -m benchmarks.speed.sampler
	$(BIN)/python -m benchmarks.speed.scaling
	$(BIN)/python -m benchmarks.speed.parsing
