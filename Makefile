PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/product
	$(BIN)/clusterinf demo

test: .venv/tools
	$(BIN)/pytest

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/product: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/tools: .venv/product
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
