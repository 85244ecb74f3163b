PYTHON ?= python3
BIN := .venv/bin
DATA ?= ../shared/signatures
EVALUATE = $(BIN)/inkgate-lab evaluate $(DATA) --report inkgate-report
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
	$(EVALUATE)/scan
	$(EVALUATE)/counter --condition counter
	for each in scan counter form card; do $(EVALUATE)/forced-$$each --force --condition $$each || exit; done
	for each in 3 10 20; do $(EVALUATE)/forced-$$each --force --references $$each || exit; done
	for each in strict lenient; do $(EVALUATE)/forced-$$each --force --level $$each || exit; done
	$(BIN)/inkgate-lab identify $(DATA) --force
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
