"""What Linux can tell of this process. Elsewhere, the answers are the harmless ones."""

import math
from pathlib import Path

FORKED_WITHOUT_EXEC = 0x40  # PF_FORKNOEXEC


def read(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""


def is_forked(root: Path = Path("/")) -> bool:
    """Whether this process is a fork that has not run a new program since."""
    fields = read(root / "proc/self/stat").rpartition(")")[2].split()
    return len(fields) > 6 and bool(int(fields[6]) & FORKED_WITHOUT_EXEC)


def cpu_quota(root: Path = Path("/")) -> int | None:
    """The tightest quota, in whole CPUs, of this process's control group and those above it."""
    quotas = []
    for line in read(root / "proc/self/cgroup").splitlines():
        controllers, _, group = line.partition(":")[2].partition(":")
        if controllers and "cpu" not in controllers.split(","):
            continue
        for level in (Path(group), *Path(group).parents):
            folder = root / "sys/fs/cgroup" / controllers / str(level).lstrip("/")
            files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            words = " ".join(read(folder / name) for name in files).split()
            if len(words) == 2 and all(word.isdigit() and int(word) for word in words):
                quotas.append(math.ceil(int(words[0]) / int(words[1])))
    return min(quotas, default=None)
