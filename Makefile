PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test slow lint model

demo: .venv/installed
	$(BIN)/sightword tag examples --format table

test: .venv/installed-dev
	$(BIN)/pytest

slow: .venv/installed-dev
	$(BIN)/python -m pip install --quiet --editable ".[torch]"
	$(BIN)/pytest -m slow
	.ci/packages

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Retrains the shipped model; see docs/development.md.
model: .venv/installed-dev
	$(BIN)/python -m pip install --quiet --editable ".[torch]"
	$(BIN)/python -m sightword.training.default --data $(or $(DATA),$(error give DATA=DIR))

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
