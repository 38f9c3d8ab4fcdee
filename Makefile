# Debian's Python is the one that Debian's RenderDoc module was built for.
PYTHON ?= /usr/bin/python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST := $(BIN)/pytest --numprocesses 2 --dist worksteal --durations 10

.PHONY: demo test quick lint benchmark reference setup setup-test pins

demo: setup
	$(BIN)/swapshot run

test: lint
ifeq ($(shell id -u),0)
	$(PYTEST)
else # The Android rig makes network namespaces.
	$(PYTEST) -m 'not android'
	unshare --user --map-root-user --net $(PYTEST) -m android
endif

quick: lint
	$(PYTEST) -m 'not slow and not android and not browser and not slurm'

lint: setup-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/snakefmt --check Snakefile rules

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
	@tools/install-debian-packages tools/debian-test.txt
	@$(MAKE) --silent .venv/installed-test
	@tools/fetch-adbd .venv/adbd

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
