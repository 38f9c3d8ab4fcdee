# Debian's Python is the one that Debian's RenderDoc module was built for.
PYTHON ?= /usr/bin/python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test quick lint benchmark reference setup setup-test pins

demo: setup
	$(BIN)/swapshot run

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile --durations 10

quick: lint
	$(BIN)/pytest --numprocesses 2 -m 'not slow and not android and not browser and not slurm'

lint: setup-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

benchmark: setup-test
	@tools/install-debian-packages tools/debian-benchmark.txt
	$(BIN)/python -m benchmarks

reference: setup
	$(BIN)/python tools/write_reference.py

setup:
	@tools/install-debian-packages tools/debian-run.txt
	@$(MAKE) --silent .venv/installed
	@$(BIN)/python -m compileall -q src # every step is a process, and PYTHONDONTWRITEBYTECODE would slow each
	@tools/install-lavapipe .venv/lavapipe

setup-test: setup
	@tools/install-debian-packages tools/debian-test*.txt
	@$(MAKE) --silent .venv/installed-test

.venv/installed: pyproject.toml constraints.txt
	echo "Installing swapshot into .venv"
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/installed-test: .venv/installed
	echo "Installing the test tools into .venv"
	$(PIP) --editable '.[test]'
	touch $@

pins:
	{ head -n 1 constraints.txt; $(BIN)/pip freeze --exclude-editable; } > constraints.new
	mv constraints.new constraints.txt
