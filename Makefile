PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q -rs -n auto --maxprocesses 4 --dist worksteal
READY := .venv/ready

.PHONY: setup demo test test-all lint bench results network

setup: $(READY)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	$(BIN)/python -m compileall -q solver strategies  # pip does this for all but an editable package
	touch $@

demo: $(READY)
	$(BIN)/osama solve examples/deals.txt

test: $(READY)
	$(PYTEST) -m "quick or not (slow or lengthy)"

test-all: $(READY)
	$(PYTEST)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: $(READY)
	$(BIN)/python -m benchmarks $(ONLY)

results: $(READY)
	$(BIN)/python -m results.make $(ONLY)

network: $(READY)
	$(BIN)/python -m osama.blind.training
