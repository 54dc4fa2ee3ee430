"""The C compiler that a build would use."""

import functools
import os
import shlex
import subprocess
import sysconfig

from build_config.openmp import CANDIDATES, PROBE, OpenMP


def compiler() -> list[str]:
    return shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC"))


@functools.cache
def openmp() -> OpenMP:
    """Its OpenMP flags: none if it has no OpenMP."""
    for flags in CANDIDATES:
        command = [*compiler(), *flags.compile_flags, "-xc", "-", "-o", os.devnull]
        probe = subprocess.run(
            [*command, *flags.link_flags], input=PROBE.encode(), capture_output=True
        )
        if probe.returncode == 0:
            return flags
    return OpenMP()
