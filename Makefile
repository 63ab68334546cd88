BIN := .venv/bin
INSTALLED := .venv/.installed
DOCS_INSTALLED := .venv/.docs-installed
# Most tests wait for a browser or a process, so three keep two cores busy.
PYTEST := $(BIN)/pytest -n 3 --dist worksteal

.PHONY: help demo test test-postgresql test-fast versions chaos speed accuracy lint docs browser

help:
	@echo "make demo       run the example site, a worker and a few operations"
	@echo "make test       run the tests, on SQLite"
	@echo "make test-postgresql  run those that use a database, on PostgreSQL"
	@echo "make test-fast  run the tests that need no browser and are quick"
	@echo "make versions   run some tests on the lowest dependencies and on the newest Django"
	@echo "make chaos      run 2,000 operations while workers and servers fail (ARGS=--help)"
	@echo "make speed      run the speed benchmarks, in about an hour (ARGS=--help)"
	@echo "make accuracy   score main content and products on the data sets in DATA"
	@echo "make lint       check style, types, layers and migrations"
	@echo "make docs       build the manual into site/, and fail on a broken link"

demo: browser
	@$(BIN)/python example_project/manage.py demo

test: browser
	$(PYTEST)

test-postgresql: browser
	TEST_DATABASE=postgresql $(PYTEST)

test-fast: $(INSTALLED)
	$(BIN)/pytest -n 2 -m "not browser and not slow"

versions: browser
	bash .ci/versions lowest
	bash .ci/versions newest

chaos: browser
	$(BIN)/python -m tests.chaos $(ARGS)

speed: browser
	$(BIN)/python -m tests.benchmarks.speed $(ARGS)

accuracy: browser
	$(if $(DATA),,$(error Set DATA to the folder that holds pages, articles and products))
	$(BIN)/python -m tests.benchmarks.pages $(DATA)/pages $(ARGS)
	$(BIN)/python -m tests.benchmarks.manuals /usr/share $(ARGS)
	$(BIN)/python -m tests.benchmarks.pdfs /usr/share
	$(BIN)/python -m tests.benchmarks.articles $(DATA)/articles $(ARGS)
	$(BIN)/python -m tests.benchmarks.products $(DATA)/products
	$(BIN)/python -m tests.benchmarks.products $(DATA)/pages --set-aside

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m django makemigrations --check --dry-run --settings tests.settings

docs: $(DOCS_INSTALLED)
	$(BIN)/mkdocs build --strict
	@echo "To read and search it: $(BIN)/mkdocs serve"

browser: $(INSTALLED)
	@bash .ci/setup browser

$(INSTALLED): pyproject.toml
	@bash .ci/setup venv dev
	@touch $@

$(DOCS_INSTALLED): pyproject.toml
	@bash .ci/setup venv docs
	@touch $@
