BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
HAS := $(BIN)/python tools/has.py
# One worker more than CI has cores, since the tests of phones and Slurm mostly wait.
PYTEST := $(BIN)/pytest --numprocesses 3 --dist worksteal --durations 10
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/swapshot
UNSHARE := unshare --user --map-root-user --net

.PHONY: demo test quick test-hosts lint benchmark reference setup setup-test pins

demo: setup
	$(BIN)/swapshot run
	@$(HAS) renderdoc || cat tools/no-renderdoc.txt

test: lint
ifeq ($(shell id -u),0)
	$(PYTEST) -m 'not hosts'
else # The Android rig makes network namespaces.
	$(PYTEST) -m 'not hosts and not android'
	$$($(UNSHARE) true && echo $(UNSHARE)) $(PYTEST) -m 'android and not hosts'
endif

quick: lint
	$(PYTEST) -m 'not hosts and not slow and not android and not browser and not slurm'

test-hosts: setup-test
	@tools/install-debian-packages tools/debian-root.txt
	tools/test-hosts
	tools/install-wine "$(CACHE)/trixie" "$(CACHE)/wine"
	CI=1 $$([ $$(id -u) = 0 ] || echo $(UNSHARE)) $(BIN)/pytest -m wine

lint: setup-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --follow-imports silent --cache-dir .mypy_cache/win32 src/swapshot/host/windows.py
	$(BIN)/lint-imports --no-logo
	$(BIN)/snakefmt --check Snakefile rules

benchmark: setup-test
	@tools/install-debian-packages tools/debian-benchmark.txt
	@tools/install-lavapipe .venv/lavapipe
	$(BIN)/python -m benchmarks

reference: setup
	$(BIN)/python tools/write_reference.py

setup:
	@tools/install-debian-packages tools/debian-run.txt
	@$(MAKE) --silent .venv/installed
	@$(BIN)/python -m compileall -q src # every step is a process, and PYTHONDONTWRITEBYTECODE would slow each
	@$(HAS) egl-names || tools/install-debian-packages tools/debian-egl.txt
	@! $(HAS) renderdoc || $(HAS) vulkan-replay || tools/install-lavapipe .venv/lavapipe

setup-test: setup
	@tools/install-debian-packages tools/debian-test.txt
	@$(MAKE) --silent .venv/installed-test
	@! $(HAS) renderdoc || tools/install-lavapipe .venv/lavapipe # the rig's phones replay with it
	@tools/fetch-adbd .venv/adbd || true # the tests that need it say so

.venv/installed: pyproject.toml constraints.txt
	echo "Installing swapshot into .venv"
	python=$(or $(PYTHON),$$(tools/find-python)) && $$python -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/installed-test: .venv/installed
	echo "Installing the test tools into .venv"
	$(PIP) --editable '.[test]'
	@# Apart, because Snakemake imports each executor that it finds, and this one would slow every test.
	$(PIP) --upgrade --no-deps --target .venv/slurm snakemake-executor-plugin-slurm snakemake-executor-plugin-slurm-jobstep
	touch $@

pins:
	{ head -n 1 constraints.txt; PYTHONPATH=.venv/slurm $(BIN)/pip freeze --exclude-editable; } > constraints.new
	mv constraints.new constraints.txt
