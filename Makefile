PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo install test lint bench

demo: .venv/serving
	$(BIN)/painwatch demo

install: .venv/developing

test: .venv/developing
	$(BIN)/pytest $(ARGS)

lint: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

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
