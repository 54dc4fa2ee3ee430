# Every target works in a virtual environment that it creates. See docs/internals/building.md.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PIP = $(BIN)/python -m pip --disable-pip-version-check --quiet

# Prints the requirements of the build and of one extra, from pyproject.toml.
REQUIREMENTS = import sys, tomllib; \
    config = tomllib.load(open("pyproject.toml", "rb")); \
    extra = config["project"]["optional-dependencies"].get(sys.argv[1], []); \
    print(*config["build-system"]["requires"], *extra, sep="\n")

SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
OLDEST_PYTHON ?= python3.11
NEWEST_PYTHON ?= python3.13
FREE_THREADED_PYTHON ?= python3.14t
PLATFORMS = arm windows macos
MATRIX = matrix-oldest matrix-clang matrix-portable matrix-wide matrix-free-threaded

.PHONY: compare test lint docs bench install clean sanitize matrix $(MATRIX) hosts hosts-here $(PLATFORMS) wheel
.NOTPARALLEL:

# These are for any CPU, or test every target. The others build for this machine's CPU.
wheel sanitize $(MATRIX): export NDREDUCE_TARGETS ?= all

compare: install
	$(BIN)/python -m ndreduce $(ARGS)

test: $(VENV)/test.txt install
	$(TEST_PREFIX) $(BIN)/python -m pytest $(ARGS)

# cython-lint looks for pycodestyle on the PATH.
lint: $(VENV)/lint.txt
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(abspath $(BIN)):$$PATH" cython-lint $$(find pyx -name '*.pyx' -o -name '*.px[di]')
	$(BIN)/mypy

docs: $(VENV)/docs.txt install
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning docs build/site

bench: $(VENV)/bench.txt install
	$(BIN)/python -m bench $(or $(ARGS),all)

# Python is not built with AddressSanitizer, so its runtime is preloaded, and libstdc++ with it
# for the modules that throw. Python's own leaks would drown ours, which
# tests/engine/memory/test_leaks.py finds. With --capture=sys, a report outlives the process.
sanitize:
	CC=gcc CFLAGS="$(SANITIZERS)" LDFLAGS="$(SANITIZERS)" NDREDUCE_BUILD=debug NDREDUCE_OPENMP=1 \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1 \
	PYTEST_ADDOPTS="--capture=sys --ignore=tests/build" \
	$(MAKE) test VENV=$(VENV)-sanitize TEST_PREFIX="PYTHONMALLOC=malloc \
	    LD_PRELOAD=$$(gcc -print-file-name=libasan.so):$$(gcc -print-file-name=libstdc++.so)"

matrix: $(MATRIX)

matrix-oldest:
	CC=gcc NDREDUCE_OPENMP=1 $(MAKE) test VENV=$(VENV)-oldest PYTHON=$(OLDEST_PYTHON) \
	PINS="numpy~=2.0.0 dask==2024.8.0 pandas~=2.2.0 xarray==2025.11.0"

matrix-clang:
	CC=clang NDREDUCE_OPENMP=1 $(MAKE) test VENV=$(VENV)-clang PYTHON=$(NEWEST_PYTHON)

matrix-portable:
	CC=gcc NDREDUCE_OPENMP=0 CPPFLAGS=-DNDREDUCE_PORTABLE \
	$(MAKE) test VENV=$(VENV)-portable PYTHON=$(NEWEST_PYTHON)

# Eight lanes on any CPU. The compiler would warn that such vectors have no registers to go in, and
# gcc is far slower to compile them.
matrix-wide:
	CC=clang NDREDUCE_TARGETS=baseline CPPFLAGS="-DNDREDUCE_PORTABLE -DNR_WIDTH=8 -Wno-psabi" \
	$(MAKE) test VENV=$(VENV)-wide PYTHON=$(NEWEST_PYTHON)

matrix-free-threaded:
	CC=gcc NDREDUCE_OPENMP=1 $(MAKE) test VENV=$(VENV)-free-threaded PYTHON=$(FREE_THREADED_PYTHON)

# The hosts' versions are pinned, so they get an environment of their own.
hosts:
	$(MAKE) hosts-here VENV=$(VENV)-hosts

hosts-here: $(VENV)/hosts.txt install
	$(BIN)/python tests/hosts $(ARGS)

# Each gets the Python that cross-builds, and a folder to work in. Two compare their bits with ours.
arm windows: $(VENV)/test.txt install
$(PLATFORMS): $(VENV)/build.txt
	tests/platforms/$@ $(abspath $(BIN))/python $(abspath $(VENV))-$@ $(ARGS)

# `build` makes the wheel from the sdist. auditwheel looks for patchelf on the PATH.
wheel: ISOLATED = $(abspath $(VENV))-wheel
wheel: | $(VENV)/bin/pip
	$(PIP) install build "auditwheel>=6.3" patchelf
	rm -rf dist
	$(BIN)/python -m build
	PATH="$(abspath $(BIN)):$$PATH" auditwheel repair --wheel-dir dist/repaired dist/*.whl
	$(PYTHON) -m venv --clear $(ISOLATED)
	PATH=$(ISOLATED)/bin python -m pip install --quiet --only-binary :all: dist/repaired/*.whl
	PATH=$(ISOLATED)/bin python -I -m ndreduce

# This always runs: build_config/ knows what is stale, and compiles only that.
# setuptools would keep deleted Python files in build/lib.*.
install: $(VENV)/build.txt
	rm -rf build/lib.*
	$(PIP) install --no-build-isolation --no-deps --force-reinstall .

clean:
	rm -rf build dist docs/generated python/*.egg-info

$(VENV)/%.txt: pyproject.toml | $(VENV)/bin/pip
	$(BIN)/python -c '$(REQUIREMENTS)' $* > $@.new
	$(PIP) install --no-compile --requirement $@.new $(PINS)
	mv $@.new $@

$(VENV)/bin/pip:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("PYTHON must be 3.11 or later")'
	$(PYTHON) -m venv $(VENV)
