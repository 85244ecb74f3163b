# ONNX Runtime has no build for Python 3.15 yet. A Pi has only its system's Python.
PYTHON ?= $(or $(shell command -v python$$(cat .python-version)),python3)
BIN := .venv/bin
DATA ?= ../shared/signatures
BENCHMARK = env PYTHONPATH=tools $(BIN)/python -m benchmarks
NETWORK_STEPS ?= 32000

TREE ?= build/trixie
APPLIANCE = $(BIN)/pytest -o addopts=-raP --show-capture=stdout

.PHONY: demo simulate test test-appliance test-install test-aarch64 test-systems lint bundle figures methods speed

demo: .venv/device
	$(BIN)/inkgate demo

simulate: .venv/device
	$(BIN)/inkgate counter --simulate

test: .venv/dev
	$(BIN)/pytest --numprocesses 3

# The installer, the units, picamera2 and the Pi's wheels, in a Debian tree booted with systemd. Needs root.
test-appliance: test-install test-aarch64

test-install test-aarch64: test-%: .venv/dev $(TREE)/.built
	TREE=$(TREE) $(APPLIANCE) tests/appliance/test_$*.py

# The installer on Bookworm, and the suite on each system's own Python and numpy. Too slow for CI.
test-systems: .venv/dev build/bookworm/.built build/trixie/.built
	TREE=build/bookworm $(APPLIANCE) tests/appliance/test_install.py tests/appliance/test_suite.py
	TREE=build/trixie $(APPLIANCE) tests/appliance/test_suite.py

build/%/.built:
	.ci/build-tree $* $(@D)

lint: .venv/network
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rebuild the default bundle. If it is stopped, run it again: it goes on from its checkpoint.
bundle: .venv/network
	$(BIN)/inkgate-lab train $(DATA) --network-steps $(NETWORK_STEPS) -o models/default.inkgate

# The runs behind docs/accuracy.md.
figures: .venv/dev
	$(BIN)/inkgate-lab figures $(DATA)
	$(BIN)/inkgate-lab identify $(DATA) --force
	$(BIN)/inkgate-lab ablate $(DATA)
	$(BIN)/inkgate-lab variants $(DATA) --queries 6

# The runs behind docs/methods.md.
methods: .venv/network
	$(BIN)/inkgate-lab compare $(DATA) --update docs/methods.md

# The runs behind docs/performance.md.
speed: .venv/dev
	taskset -c 0 $(BENCHMARK).library ../shared
	taskset -c 0 $(BENCHMARK).medians ../shared
	$(BENCHMARK).daemon ../shared
	$(BENCHMARK).two_cores ../shared
	$(BENCHMARK).scale
	$(BENCHMARK).soak 10000

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/device: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	@touch $@

.venv/network: .venv/dev
	$(BIN)/pip install --quiet --editable ".[network]"
	@touch $@
