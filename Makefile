PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint coverage e2e docs

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: $(VENV)/.installed
	$(BIN)/holdtrue demo

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest --numprocesses auto --dist worksteal

coverage: $(VENV)/.installed
	$(BIN)/pytest --numprocesses auto --cov --cov-report term:skip-covered

e2e: $(VENV)/.installed
	$(BIN)/pytest --override-ini addopts=--import-mode=importlib tests/e2e

docs: $(VENV)/.installed
	$(BIN)/python -m scripts.reference
	$(BIN)/python -m scripts.plugins
