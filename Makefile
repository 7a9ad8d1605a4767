# Every target sets up what it needs in .venv, starting from a bare Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --no-compile --editable

.PHONY: demo test test-container check format lock

demo: .venv/installed
	$(BIN)/inkgraph demo

test: .venv/installed-dev
	$(BIN)/pytest

# The same tests against Neo4j's own image. Needs Docker.
test-container: .venv/installed-dev .venv/installed-container
	$(BIN)/pytest --container

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

format: .venv/installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# Rewrite the list of the managed server's jars. Needs Maven.
lock: .venv/installed
	$(BIN)/python scripts/lock_neo4j.py

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Set PYTHON to Python 3.11 or later.")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | .venv/pyvenv.cfg
	$(INSTALL) .
	touch $@

.venv/installed-%: pyproject.toml | .venv/pyvenv.cfg
	$(INSTALL) '.[$*]'
	touch $@ .venv/installed
