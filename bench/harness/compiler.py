"""The OpenMP flags of the C compiler that a build would use."""

import functools
import os
import subprocess

from build_config.openmp import CANDIDATES, PROBE, OpenMP
from build_config.toolchain import command as compiler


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
