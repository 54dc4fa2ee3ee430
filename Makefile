# Every target works in a virtual environment that it creates. See docs/building.md.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PIP = $(BIN)/python -m pip --disable-pip-version-check --quiet

# Prints the requirements of the build and of one extra, from pyproject.toml.
REQUIREMENTS = import sys, tomllib; \
    config = tomllib.load(open("pyproject.toml", "rb")); \
    extra = config["project"]["optional-dependencies"].get(sys.argv[1], []); \
    print(*config["build-system"]["requires"], *extra, sep="\n")

.PHONY: compare test lint bench install clean
.NOTPARALLEL:

compare: install
	$(BIN)/python -m ndreduce $(ARGS)

test: $(VENV)/test.txt install
	$(BIN)/python -m pytest $(ARGS)

# cython-lint looks for pycodestyle on the PATH.
lint: $(VENV)/lint.txt
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(abspath $(BIN)):$$PATH" cython-lint $$(find pyx -name '*.pyx' -o -name '*.px[di]')
	$(BIN)/mypy

bench: $(VENV)/bench.txt install
	$(BIN)/python -m bench $(or $(ARGS),all)

# This always runs: build_config/ knows what is stale, and compiles only that.
# setuptools would keep deleted Python files in build/lib.*.
install: $(VENV)/build.txt
	rm -rf build/lib.*
	$(PIP) install --no-build-isolation --no-deps --force-reinstall .

clean:
	rm -rf build dist python/*.egg-info

$(VENV)/%.txt: pyproject.toml | $(VENV)/bin/pip
	$(BIN)/python -c '$(REQUIREMENTS)' $* > $@.new
	$(PIP) install --requirement $@.new
	mv $@.new $@

$(VENV)/bin/pip:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("PYTHON must be 3.11 or later")'
	$(PYTHON) -m venv $(VENV)
