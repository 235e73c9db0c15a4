# Every target sets up what it needs in .venv. Needs Python 3.11, 3.12 or 3.13.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
PARALLEL := --numprocesses auto --maxprocesses 4 --dist worksteal
# The tests start many processes, and each would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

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

# An environment that falls back on .venv, so that only what differs is installed.
.venv-%/pyvenv.cfg: .venv/.dev
	$(PYTHON) -m venv --clear --without-pip $(@D)
	echo $(CURDIR)/.venv/lib/python*/site-packages >$$(echo $(@D)/lib/python*/site-packages)/base.pth

.venv-lowest/.ready: .venv-lowest/pyvenv.cfg .ci/lowest
	$(PYTHON) .ci/lowest >$(@D)/constraints.txt
	$(@D)/bin/python -m pip install --quiet --no-compile --prefer-binary --constraint $(@D)/constraints.txt --editable '.[dev]'
	@touch $@

# The quick tests on the lowest versions that pyproject.toml allows. Some of those have no build for Python 3.13.
# pytest would look for the plugins of the newer versions too.
test-lowest: .venv-lowest/.ready setup
	NUMBA_CACHE_DIR=$(CURDIR)/.venv-lowest/numba .venv-lowest/bin/python -m pytest \
		--disable-plugin-autoload -p xdist $(PARALLEL)

# Apart from .venv, which stays without torch.
test-stanza: .venv-stanza/pyvenv.cfg setup
	.venv-stanza/bin/python -m pip install --quiet --no-compile --constraint constraints.txt torch --editable '.[stanza]'
	.venv-stanza/bin/python -m pytest -m stanza tests/parsing

test-wheel: .venv/.dev setup
	bash .ci/wheel

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.dev setup
	$(BIN)/python -m benchmarks.speed.sampler
	$(BIN)/python -m benchmarks.speed.scaling
	$(BIN)/python -m benchmarks.speed.scheduler
	$(BIN)/python -m benchmarks.speed.parsing
