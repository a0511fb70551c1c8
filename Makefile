PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
NPM_BIN := .tools/node_modules/.bin
export PATH := $(CURDIR)/$(NPM_BIN):$(PATH):/usr/sbin

# What some tests drive: the HAPI hub, and the package manager that DSH installs plugins with.
NPM_PACKAGES := @twsxtd/hapi@0.30.7 pnpm@12.31.0
# What checks the JavaScript.
NPM_PACKAGES += @biomejs/biome@2.6.12 typescript@7.1.2 @types/node@22.20.8 @types/react@18.3.33

.PHONY: demo test test-imitations test-windows lint format bench chaos eval manifest tools

demo: $(VENV)/.ready
	$(BIN)/session-messaging demo

test: $(VENV)/.ready
	$(BIN)/pytest -n 2 $(ARGS)

# The demo and the contract suite, on the real runtime with the documented breaks of each newer release.
test-imitations: $(VENV)/.ready
	for release in $(CURDIR)/tests/imitations/*.yml; do \
		export SESSION_MESSAGING_DSH_PATCH="$$release"; \
		$(BIN)/session-messaging demo >/dev/null && $(BIN)/pytest -n 2 tests/contract -k dsh $(ARGS) || exit 1; \
	done

lint: $(VENV)/.ready tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NPM_BIN)/biome ci --error-on-warnings
	$(NPM_BIN)/tsc --project tsconfig.node.json
	$(NPM_BIN)/tsc --project tsconfig.browser.json

format: $(VENV)/.ready tools
	$(BIN)/ruff check --select I --fix
	$(BIN)/ruff format
	$(NPM_BIN)/biome check --write --linter-enabled=false

# On Debian, as root: both demos and the tests, on Windows builds of Python and DSH under Wine.
test-windows: $(VENV)/.ready
	.ci/windows $(ARGS)

bench: $(VENV)/.ready
	$(BIN)/python -m bench $(ARGS)

chaos: $(VENV)/.ready
	$(BIN)/python -m chaos $(ARGS)

# The everyday jobs, on real DSH with your own model and key.
eval: $(VENV)/.ready
	$(BIN)/python -m evaluation $(ARGS)

manifest: $(VENV)/.ready
	$(BIN)/python -m session_messaging.hosts.dsh.manifest

tools: .tools/.ready

.tools/.ready: Makefile
	npm install --silent --prefix .tools --no-package-lock --save-exact $(NPM_PACKAGES)
	touch $@

$(VENV)/.ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
