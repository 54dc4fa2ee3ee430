"""Metadata is in pyproject.toml; the compiled modules are described in build_config/."""

import sys
from pathlib import Path

from setuptools import setup

sys.path.insert(0, str(Path(__file__).parent))

from build_config import BuildExtensions, extensions

if __name__ == "__main__":  # Cython's worker processes may import this file
    setup(ext_modules=extensions(), cmdclass={"build_ext": BuildExtensions})
