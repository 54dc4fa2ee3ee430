# What the builds for other platforms share. Each script's arguments are this machine's Python, a
# folder to work in, and any arguments for pytest. docs/internals/building.md describes them.
set -euo pipefail
native=$1 work=$2
shift 2
version=$("$native" -c 'import sysconfig; print(sysconfig.get_python_version())')
numpy=numpy==$("$native" -c 'import numpy; print(numpy.__version__)')
site=$work/site
for_tests=("$numpy" pytest pytest-xdist hypothesis "dask[array]" pandas xarray scipy ml_dtypes)
export PIP_DISABLE_PIP_VERSION_CHECK=1
mkdir -p "$work"

# need ADVICE PROGRAM...
need() {
    for program in "${@:2}"; do
        command -v "$program" >/dev/null || { echo "This needs $program. $1" >&2; exit 1; }
    done
}

# conda_packages PLATFORM FOLDER PACKAGE...: with that platform's Python.
conda_packages() {
    need "It is conda-forge's package manager, and comes as one file." micromamba
    micromamba create --quiet --yes --override-channels --channel conda-forge \
        --platform "$1" --prefix "$2" "python=$version" "${@:3}"
}

# pypi_packages PLATFORM_TAG PACKAGE...: into $site.
pypi_packages() {
    "$native" -m pip install --quiet --no-compile --upgrade --only-binary :all: \
        --target "$site" --platform "$1" "${@:2}"
}

# cross_build PLATFORM MODULE_SUFFIX FLAGS: sets $wheel. The caller sets CC and LDSHARED.
cross_build() {
    rm -rf "$work/dist" "build/lib.$1"-*
    _PYTHON_HOST_PLATFORM=$1 SETUPTOOLS_EXT_SUFFIX=$2 NDREDUCE_OPENMP=1 NDREDUCE_TARGETS=all \
        CFLAGS="-Werror -I$site/numpy/_core/include $3" \
        "$native" -m pip wheel --quiet --no-build-isolation --no-deps --wheel-dir "$work/dist" .
    wheel=$(echo "$work"/dist/*.whl)
    rm -rf "$work/unpacked"
    "$native" -m zipfile --extract "$wheel" "$work/unpacked"
    echo "built $wheel"
}

# compare_bits PYTHON: on two threads, and on each CPU target that it can run.
compare_bits() {
    PYTHONPATH=tests "$native" tests/platforms/bits.py >"$work/native.txt"
    for isa in $("$1" -c 'import ndreduce; print(*ndreduce.build_info()["isas"], end="")'); do
        NDREDUCE_ISA=$isa PYTHONPATH=tests "$1" tests/platforms/bits.py >"$work/$isa.txt"
        diff --strip-trailing-cr "$work/native.txt" "$work/$isa.txt"
        echo "$isa: $(wc -l <"$work/native.txt") calls have this machine's bits"
    done
}

# run_tests PYTHON [ARGUMENT...]: by default, those that reach every kernel.
run_tests() {
    [ $# -gt 1 ] || mapfile -t chosen < <(find tests -regextype egrep \
        -regex 'tests/contract|.*/test_(accuracy|quantiles|moving|cumulative|dates)\.py' | sort)
    NDREDUCE_TEST_EXAMPLES=${NDREDUCE_TEST_EXAMPLES:-30} \
        "$1" -m pytest -q -n auto --dist worksteal "${@:2}" "${chosen[@]}"
}
