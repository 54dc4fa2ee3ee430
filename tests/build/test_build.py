"""The real setup.py, build_config/ and checks, in a checkout whose modules are tiny stand-ins."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ENGINE = """
from ..base.checks cimport MODE, check, static_assert
from ..base.machine cimport OPENMP

mode = MODE.decode()
openmp = bool(OPENMP)
static_assert(sizeof(double) == {double_size})

def check_positive(int n):
    check(n > 0)

def assert_positive(int n):
    assert n > 0
"""
KERNEL = """
cdef extern from *:
    "#define QUOTED(words) #words\\n#define EXPANDED(macro) QUOTED(macro)"
    const char* INLINE "EXPANDED(CYTHON_INLINE)"

inlining = INLINE
"""
X86 = sysconfig.get_platform().endswith(("x86_64", "amd64"))
EVERY_TARGET = {"baseline", *["avx2", "avx512"] * X86}

needs_x86 = pytest.mark.skipif(not X86, reason="there is only the baseline")


class Checkout:
    def __init__(self, path):
        self.path = path
        for name in ("build_config", "pyx/base"):
            shutil.copytree(ROOT / name, path / name)
        for name in ("setup.py", "pyproject.toml", "MANIFEST.in", "README.md"):
            shutil.copy(ROOT / name, path)
        self.write("python/ndreduce/__init__.py", "")
        self.write("python/ndreduce/_native/__init__.py", "")
        self.write("python/ndreduce/_native/__init__.pyi", "")
        self.write("python/ndreduce/_core/__init__.py", "")
        self.write("python/ndreduce/_core/version.py", 'VERSION = "1.2.3"')
        self.write("pyx/engine/probe.pyx", ENGINE.format(double_size=8))

    def write(self, name, text):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def compiler(self, prelude):
        """A value for CC: the real compiler, after a line of bash."""
        real = os.environ.get("CC") or sysconfig.get_config_var("CC")
        path = self.write("cc", f'#!/usr/bin/env bash\n{prelude}\nexec {real} "$@"\n')
        path.chmod(0o755)
        return shlex.quote(str(path))

    def python(self, *arguments, **variables):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("NDREDUCE_")}
        if "CFLAGS" in inherited:  # an `assert` that is compiled out leaves unused variables
            inherited["CFLAGS"] += " -Wno-error"
        return subprocess.run(
            [sys.executable, *arguments],
            cwd=self.path,
            env=inherited | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def backend(self, hook, **variables):
        """Call the build backend, as pip does."""
        shutil.rmtree(self.path / "dist", ignore_errors=True)
        return self.python(
            "-c", f"import setuptools.build_meta as b; b.{hook}('dist')", **variables
        )

    def install(self, **variables):
        """Build a wheel and unpack it for `run`. Returns the output of the build."""
        done = self.backend("build_wheel", **variables)
        assert done.returncode == 0, done.stdout
        shutil.rmtree(self.path / "site", ignore_errors=True)
        with zipfile.ZipFile(next(self.path.glob("dist/*.whl"))) as wheel:
            wheel.extractall(self.path / "site")
        return done.stdout

    def refusal(self, **variables):
        done = self.backend("build_wheel", **variables)
        assert done.returncode != 0
        return done.stdout

    def run(self, statement, folder="site"):
        script = f"from ndreduce._native.engine.probe import *; {statement}"
        return self.python("-c", script, PYTHONPATH=str(self.path / folder))

    def value(self, expression, folder="site"):
        return self.run(f"print({expression})", folder).stdout.strip()


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


@pytest.fixture(scope="module")
def used_checkout(tmp_path_factory):
    """One that keeps what earlier tests built in it."""
    return Checkout(tmp_path_factory.mktemp("used"))


@pytest.fixture
def compiler_without_openmp(checkout):
    return checkout.compiler('case " $* " in *" -fopenmp "*) exit 1;; esac')


def test_a_false_static_assertion_stops_only_a_debug_compile(checkout):
    checkout.write("pyx/engine/probe.pyx", ENGINE.format(double_size=7))
    output = checkout.refusal(NDREDUCE_BUILD="debug")
    assert "static assertion failed" in output or "static_assert failed" in output
    checkout.install(NDREDUCE_BUILD="release")
    assert checkout.value("mode") == "release"


def test_run_time_checks_stop_a_debug_build(used_checkout):
    used_checkout.install(NDREDUCE_BUILD="debug")
    assert used_checkout.run("check_positive(1); assert_positive(1)").returncode == 0
    failed = used_checkout.run("check_positive(0)")
    assert failed.returncode == -signal.SIGABRT
    assert "check failed" in failed.stdout
    assert "AssertionError" in used_checkout.run("assert_positive(0)").stdout


def test_the_default_build_is_release_and_has_no_checks(used_checkout):
    used_checkout.install()
    assert used_checkout.value("mode, check_positive(0), assert_positive(0)") == "release None None"
    (engine,) = used_checkout.path.glob("site/ndreduce/_native/engine/probe.*")
    assert b"check failed" not in engine.read_bytes()


def test_switching_modes_gives_the_mode_asked_for(used_checkout):
    for mode in ("release", "debug", "release"):
        used_checkout.install(NDREDUCE_BUILD=mode)
        assert used_checkout.value("mode") == mode


def test_switching_modes_in_place(used_checkout):
    for mode in ("debug", "release", "debug"):
        assert used_checkout.backend("build_editable", NDREDUCE_BUILD=mode).returncode == 0
        assert used_checkout.value("mode", folder="python") == mode


def test_openmp_can_be_turned_off(used_checkout):
    has_openmp = "building a serial ndreduce" not in used_checkout.install()
    assert used_checkout.value("openmp") == str(has_openmp)
    assert "building a serial ndreduce" not in used_checkout.install(NDREDUCE_OPENMP="0")
    assert used_checkout.value("openmp") == "False"


def test_a_compiler_without_openmp_builds_serially_and_warns(checkout, compiler_without_openmp):
    output = checkout.install(CC=compiler_without_openmp)
    assert "warning: the compiler cannot link OpenMP" in output
    assert checkout.value("openmp") == "False"


def test_openmp_can_be_required(checkout, compiler_without_openmp):
    output = checkout.refusal(CC=compiler_without_openmp, NDREDUCE_OPENMP="1")
    assert "NDREDUCE_OPENMP is 1, but" in output


@pytest.mark.parametrize(
    ("variable", "value", "valid"),
    [
        ("NDREDUCE_BUILD", "Debug", "release, debug"),
        ("NDREDUCE_OPENMP", "yes", "0, 1 and unset"),
        ("NDREDUCE_TARGETS", "mmx", "baseline"),
    ],
)
def test_a_bad_setting_lists_the_valid_ones(checkout, variable, value, valid):
    output = checkout.refusal(**{variable: value})
    assert f"{variable} is {value!r}; the valid values are {valid}" in output
    assert "Traceback" not in output


@pytest.mark.parametrize(
    ("macros", "complaint"),
    [
        ("__GNUC__ 8", "this is gcc 8"),
        ("__GNUC__ 4,__clang__ 1,__clang_major__ 13", "this is clang 13"),
        ("_MSC_VER 1940", "cannot use"),
    ],
)
def test_another_compiler_is_refused_before_anything_is_built(checkout, macros, complaint):
    lines = shlex.join(f"#define {each}" for each in macros.split(","))
    output = checkout.refusal(CC=checkout.compiler(f"printf '%s\\n' {lines}; exit"))
    assert "needs gcc 9 or clang 14" in output
    assert complaint in output
    assert "Traceback" not in output
    assert not [*checkout.path.glob("build/cython-*")]


@pytest.mark.parametrize("chosen", ["by setuptools", "for want of gcc"])
def test_msvc_is_refused_with_the_way_that_works(checkout, chosen):
    settings = checkout.write("msvc.cfg", "[build_ext]\ncompiler = msvc\n")
    how = {"DIST_EXTRA_CONFIG": str(settings)} if chosen == "by setuptools" else {"CC": "absent"}
    output = checkout.refusal(_PYTHON_HOST_PLATFORM="win-amd64", **how)
    assert "MSVC cannot build it" in output
    assert "MinGW-w64" in output


def test_a_mingw_with_an_old_assembler_is_refused(checkout):
    compiler = checkout.compiler('case " $* " in *" -c "*) exit 1;; esac')
    assert "binutils 2.38" in checkout.refusal(_PYTHON_HOST_PLATFORM="win-amd64", CC=compiler)


def test_a_wheel_has_the_version_and_the_stubs(used_checkout):
    used_checkout.install()
    assert (used_checkout.path / "site/ndreduce-1.2.3.dist-info").is_dir()
    assert (used_checkout.path / "site/ndreduce/_native/__init__.pyi").exists()


def test_an_edit_rebuilds_only_its_own_kernel_for_each_target(checkout):
    def built():
        files = checkout.path.glob("build/release-*/lib/ndreduce/_native/**/*.so")
        return {file: file.stat().st_mtime_ns for file in files}

    for name in ("edited", "other"):
        checkout.write(f"pyx/kernels/reducers/{name}.pyx", "number = 1")
    checkout.install(NDREDUCE_TARGETS="all")
    before = built()
    checkout.write("pyx/kernels/reducers/edited.pyx", "number = 2")
    checkout.install(NDREDUCE_TARGETS="all")
    rebuilt = [file for file, time in built().items() if time != before[file]]
    assert {file.name.partition(".")[0] for file in rebuilt} == {"edited"}
    assert {file.parents[1].name for file in rebuilt} == EVERY_TARGET
    statement = "from ndreduce._native.baseline.reducers.edited import number; print(number)"
    assert checkout.run(statement).stdout.strip() == "2"


@needs_x86
@pytest.mark.parametrize(
    ("cpu", "setting", "tuned"),
    [
        ("skylake-avx512", "", {"avx512"}),
        ("haswell", "", {"avx2"}),
        ("sandybridge", "", {"baseline"}),
        ("unknown", "", EVERY_TARGET),  # a cross compiler refuses -march=native too
        ("haswell", "all", EVERY_TARGET),
        ("haswell", "avx512", {"avx512"}),
        ("haswell", "baseline", {"baseline"}),
        ("haswell", "baseline,avx2", {"baseline", "avx2"}),
    ],
)
def test_which_targets_are_built_and_tuned(used_checkout, cpu, setting, tuned):
    """Nothing stays of the build before, either."""
    used_checkout.write("pyx/kernels/reducers/inlining.pyx", KERNEL)
    compiler = used_checkout.compiler('set -- "${@/#-march=native/-march=$CPU}"')
    used_checkout.install(CC=compiler, CPU=cpu, NDREDUCE_TARGETS=setting)
    package = used_checkout.path / "site/ndreduce/_native"
    files = {file.parents[1].name: file for file in package.glob("*/reducers/*")}
    assert files.keys() == {"baseline", *tuned}
    assert {name for name, file in files.items() if b"always_inline" in file.read_bytes()} == tuned
    assert (package / "quick_baseline.txt").exists() == ("baseline" not in tuned)


@needs_x86
def test_a_build_in_place_leaves_nothing_of_the_one_before(checkout):
    package = checkout.path / "python/ndreduce/_native"
    kernel = checkout.write("pyx/kernels/old/only.pyx", "number = 1")
    assert checkout.backend("build_editable", NDREDUCE_TARGETS="avx2").returncode == 0
    assert (package / "quick_baseline.txt").exists()
    kernel.parent.rename(checkout.path / "pyx/kernels/new")
    assert checkout.backend("build_editable", NDREDUCE_TARGETS="baseline").returncode == 0
    assert {path.stem for path in package.iterdir()} == {"__init__", "baseline", "engine"}
    assert [path.name for path in package.glob("baseline/*")] == ["new"]


def test_an_sdist_has_the_sources_and_nothing_generated(used_checkout):
    used_checkout.install()
    assert used_checkout.backend("build_sdist").returncode == 0
    with tarfile.open(next(used_checkout.path.glob("dist/*.tar.gz"))) as sdist:
        names = {name.partition("/")[2] for name in sdist.getnames()}
    for pattern in ("setup.py", "build_config/*.py", "pyx/**/*.*"):
        for file in used_checkout.path.glob(pattern):
            assert str(file.relative_to(used_checkout.path)) in names
    assert not [name for name in names if name.endswith((".c", ".o", ".so"))]
