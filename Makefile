PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
DBT := .venv/dbt
OLDER := .venv/older-duckdb
BENCH ?= build check usage
COVERAGE_TESTS ?= -n auto

.PHONY: demo test test-long test-engines test-postgres test-spark test-dbt coverage bench lint reference

demo: .venv/.base
	$(BIN)/sayan demo

test: $(READY)
	$(BIN)/pytest -n auto -m 'not slow'

test-long: $(READY) $(OLDER)/1.4.0
	SAYAN_OLDER_DUCKDB=$(OLDER) $(BIN)/pytest -n auto -m slow

test-engines: test-postgres test-spark

test-postgres: $(READY)
	$(BIN)/pytest --engine postgres $(POSTGRES_TESTS)

test-spark: .venv/.spark
	$(BIN)/pytest --engine spark $(SPARK_TESTS)

test-dbt: $(DBT)/.ready
	$(DBT)/bin/pytest tests/dbt

coverage: $(READY) $(OLDER)/1.4.0
	SAYAN_OLDER_DUCKDB=$(OLDER) $(BIN)/pytest --cov $(COVERAGE_TESTS)

bench: .venv/.base
	$(BIN)/python benchmarks/build.py $(BENCH)

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(READY)
	$(BIN)/python scripts/write_reference.py

# Apart, because dbt and mypy need different versions of pathspec.
$(DBT)/.ready: pyproject.toml
	$(PYTHON) -m venv $(DBT)
	$(DBT)/bin/pip install --quiet --editable '.[dbt]' pytest pytest-xdist
	touch $@

.venv/.spark: $(READY)
	$(BIN)/pip install --quiet --editable '.[spark]'
	touch $@

# The oldest client that must be able to read what a build publishes.
$(OLDER)/1.4.0: .venv/.base
	$(BIN)/pip install --quiet --no-deps --upgrade --target $@ duckdb==1.4.0
	touch $@

$(READY): .venv/.base
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q src
	touch $@
