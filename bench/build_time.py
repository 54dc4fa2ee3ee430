"""The compiler's CPU time for a debug build, with static assertions on and off."""

import argparse
import os
import resource
import shlex
import statistics
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from setuptools import Extension

from build_config.modes import MODES
from build_config.modules import extensions, is_engine, translate
from build_config.toolchain import command as compiler

from .harness.compiler import openmp
from .harness.report import processor, table

VARIANTS = {"on": [], "off": ["-DNDREDUCE_NO_STATIC_ASSERTIONS"]}


def compile_command(extension: Extension, source: str, output: Path) -> list[str]:
    """The command of a debug build for one translated module."""
    return [
        *compiler(),
        *shlex.split(sysconfig.get_config_var("CFLAGS")),
        *shlex.split(sysconfig.get_config_var("CCSHARED")),
        *(f"-I{folder}" for folder in (*extension.include_dirs, sysconfig.get_path("include"))),
        *(f"-D{name}={value}" for name, value in extension.define_macros),
        *extension.extra_compile_args,
        *MODES["debug"].flags,
        *(openmp().compile_flags if is_engine(extension) else ()),
        *("-c", source, "-o", str(output)),
    ]


def cpu_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def summary(label: str, seconds: list[float]) -> list[str]:
    spread = f"{statistics.stdev(seconds):.2f}" if len(seconds) > 1 else "-"
    return [label, f"{statistics.mean(seconds):.2f}", spread]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.build_time", description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="of each variant (default: 5)")
    runs = parser.parse_args().runs
    if runs < 1:
        parser.error("--runs must be at least 1")

    os.environ["NDREDUCE_BUILD"] = "debug"
    seconds: dict[str, list[float]] = {variant: [] for variant in VARIANTS}
    with tempfile.TemporaryDirectory() as folder:
        # Cython runs once, untimed: both variants compile the same C.
        modules, output = extensions(), Path(folder, "module.o")
        sources = zip(modules, translate(modules, Path(folder)), strict=True)
        commands = [compile_command(module, source, output) for module, source in sources]
        for run in range(runs):
            for variant in sorted(VARIANTS, reverse=run % 2 == 1):  # neither always goes first
                flags = VARIANTS[variant]
                seconds[variant].append(sum(cpu_seconds(command + flags) for command in commands))

    differences = [on - off for on, off in zip(seconds["on"], seconds["off"], strict=True)]
    rows = [summary(*row) for row in (*seconds.items(), ("on - off", differences))]
    print(f"{processor()}; {shlex.join(compiler())}; runs: {runs}\n")
    print(table(["Static assertions", "Mean CPU time (s)", "Std (s)"], rows))


if __name__ == "__main__":
    main()
