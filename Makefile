PYTHON ?= python3
BIN := .venv/bin
DATA ?= ../shared/signatures
NETWORK_STEPS ?= 22000
# The version that built the default bundle.
TORCH := torch==2.13.0

.PHONY: demo test lint bundle figures speed

demo: .venv/device
	$(BIN)/inkgate demo

test: .venv/dev
	$(BIN)/pytest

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
	for condition in scan counter form card photo; do \
		$(BIN)/inkgate-lab evaluate $(DATA) --condition $$condition --report inkgate-report/$$condition || exit; done
	for count in 3 10 20; do \
		$(BIN)/inkgate-lab evaluate $(DATA) --references $$count --report inkgate-report/$$count || exit; done
	for level in strict lenient; do \
		$(BIN)/inkgate-lab evaluate $(DATA) --level $$level --report inkgate-report/$$level || exit; done
	$(BIN)/inkgate-lab identify $(DATA)
	$(BIN)/inkgate-lab ablate $(DATA)

# The run behind docs/performance.md.
speed: .venv/dev
	$(BIN)/python tools/speed.py ../shared

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/device: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	@touch $@

.venv/network: .venv/dev
	$(BIN)/pip install --quiet $(TORCH)
	@touch $@
