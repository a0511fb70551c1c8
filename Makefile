PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test lint bench chaos manifest

demo: $(VENV)/.ready
	$(BIN)/session-messaging demo

test: $(VENV)/.ready
	$(BIN)/pytest -n 2 $(ARGS)

lint: $(VENV)/.ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.ready
	$(BIN)/python -m bench $(ARGS)

chaos: $(VENV)/.ready
	$(BIN)/python -m chaos $(ARGS)

manifest: $(VENV)/.ready
	$(BIN)/python -m session_messaging.hosts.dsh.manifest

$(VENV)/.ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
