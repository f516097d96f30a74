PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test slow lint live long scoreboard bench docs rigs clean

demo: $(VENV)/.has-hodman
	$(BIN)/hodman demo

test: $(VENV)/.has-test
	$(BIN)/python -m pytest -q -n auto --dist worksteal -m "not slow"

# Mostly whole builds in simulated time.
slow: $(VENV)/.has-test
	$(BIN)/python -m pytest -q -n auto --dist worksteal -m slow

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Against servers and clients that other people wrote. Installs Java, Node and those programs into .cache/,
# and as root Chromium, if there is none.
live: rigs
	$(BIN)/python -m pytest -q -n 2 --dist worksteal tests/live

# Soak runs, fuzzing and the large live builds.
long: rigs $(VENV)/.has-peers
	$(BIN)/python -m pytest -q -n auto --dist worksteal tests/long

scoreboard: $(VENV)/.has-test
	$(BIN)/python -m tests.benchmarks.scoreboard
	$(BIN)/python -m tests.benchmarks.ground_scoreboard

bench: rigs $(VENV)/.has-peers
	@for file in tests/benchmarks/bench_*.py; do \
		$(BIN)/python -m tests.benchmarks.$$(basename $$file .py) || exit 1; \
	done

docs: $(VENV)/.has-test
	$(BIN)/python -m tests.support.references

rigs: $(VENV)/.has-live
	$(BIN)/python -m tests.live.rigs.install

clean:
	rm -rf $(VENV) .cache dist .mypy_cache .pytest_cache .ruff_cache .import_linter_cache

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "hodman needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-hodman: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
