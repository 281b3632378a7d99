PYTHON ?= python3
BIN := .venv/bin
WEB := service/web
WEB_PACKAGES := $(WEB)/node_modules/.installed
# build.mjs reads PYTHON too, and needs the one that has Painwatch installed.
NPM := cd $(WEB) && PYTHON=../../$(BIN)/python npm

.PHONY: demo install web test lint bench node

demo: .venv/serving
	$(BIN)/painwatch demo

install: .venv/developing

web: $(WEB_PACKAGES) .venv/serving
	$(NPM) run build

test: $(WEB_PACKAGES) .venv/developing
	$(NPM) test
	$(BIN)/pytest $(ARGS)

lint: $(WEB_PACKAGES) .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NPM) run check

bench: .venv/developing
	$(BIN)/python benchmarks/run.py $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/serving: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/developing: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[train,postgres,notify,cluster,dev]'
	touch $@ .venv/serving

$(WEB_PACKAGES): $(WEB)/package.json $(WEB)/package-lock.json | node
	$(NPM) ci --engine-strict --include=dev --no-audit --no-fund
	touch $@

node:
	@command -v node >/dev/null && command -v npm >/dev/null || { \
		echo "Node.js or npm is missing. Install Node.js 24 from https://nodejs.org to build"; \
		echo "or test the nurses' station. 'make demo' works without it."; \
		exit 1; } >&2
