"""Code run in a fresh interpreter: for what happens at import, and for what may hang or crash."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import ndreduce

IMPORTS = "import numpy as np\nimport ndreduce as nr\n"
PATH = os.pathsep.join(str(Path(file).parents[1]) for file in (__file__, ndreduce.__file__))
SETTINGS = ("NDREDUCE_ISA", "NDREDUCE_NUM_THREADS", "OMP_NUM_THREADS")


def run_python(code, imports=IMPORTS, timeout=300, **variables):
    """What the code prints. Raises ChildProcessError, with its traceback, if it fails."""
    inherited = {name: value for name, value in os.environ.items() if name not in SETTINGS}
    process = subprocess.run(
        [sys.executable, "-Werror", "-Xfaulthandler", "-c", imports + textwrap.dedent(code)],
        env={**inherited, "PYTHONPATH": PATH, **variables},
        capture_output=True,
        text=True,
        timeout=timeout,
        check=False,
    )
    if process.returncode:
        raise ChildProcessError(f"exit status {process.returncode}\n{process.stderr}")
    return process.stdout.strip()
