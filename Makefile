PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
export PATH := $(CURDIR)/.tools/node_modules/.bin:$(PATH):/usr/sbin

.PHONY: demo test lint bench chaos manifest tools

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

# The npm packages that some tests drive: the HAPI hub, and the package manager that DSH installs plugins with.
tools:
	npm install --silent --prefix .tools --no-package-lock @twsxtd/hapi@0.30.7 pnpm@12

$(VENV)/.ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
