"""Results as Markdown and as JSON."""

import platform
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from .measure import READ, Result

LEGEND = (
    "Lead is the fastest peer's time over ours. Limit is our time over a plain read of the same\n"
    "bytes. Means are geometric. A dash marks a case that a peer does not support."
)


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return model[1] if model else platform.machine()


def preamble(setting: dict[str, Any]) -> str:
    build, versions = setting["build"], setting["versions"]
    installed = ", ".join(f"{name} {version}" for name, version in versions.items() if version)
    missing = ", ".join(name for name, version in versions.items() if not version)
    return (
        f"- {setting['processor']}; threads: {setting['threads']}; rounds: {setting['rounds']}\n"
        f"- {build['mode']} build, {build['isa']}, {build['compiler']}\n"
        f"- {installed}\n"
        f"- Peers not installed: {missing or 'none'}\n\n{LEGEND}"
    )


def times_table(title: str, contenders: Sequence[str], results: Sequence[Result]) -> str:
    quick = max(max(result.seconds.values()) for result in results) < 1e-3
    unit, scale = ("µs", 1e6) if quick else ("ms", 1e3)
    columns = [*contenders, READ]
    rows = [
        [
            result.case,
            result.inputs,
            ", ".join(map(str, result.constants.values())),
            *(figure(result.seconds.get(name), scale) for name in columns),
            figure(result.lead),
            figure(result.limit),
        ]
        for result in results
    ]
    constants = ", ".join(results[0].constants).capitalize()
    headings = ["Case", "Array", constants, *columns, "Lead", "Limit"]
    return f"### {title} ({unit})\n\n{table(headings, rows, labels=3)}"


def means_table(results: Sequence[Result]) -> str:
    rows = []
    for group in dict.fromkeys(result.group for result in results):
        members = [result for result in results if result.group == group]
        leads = [result.lead for result in members if result.lead]
        limits = [result.limit for result in members if result.limit]
        figures = mean(leads), min(leads, default=None), mean(limits), max(limits, default=None)
        rows.append([f"{group} ({len(members)})", *map(figure, figures)])
    return table(["Cases", "Mean Lead", "Worst Lead", "Mean Limit", "Worst Limit"], rows)


def record(suite: str, title: str, result: Result) -> dict[str, Any]:
    ratios = {"lead": result.lead, "limit": result.limit}
    return {"suite": suite, "benchmark": title, **asdict(result), **ratios}


def mean(ratios: Sequence[float]) -> float | None:
    return geometric_mean(ratios) if ratios else None


def figure(value: float | None, scale: float = 1) -> str:
    if value is None:
        return "-"
    return f"{value * scale:.0f}" if value * scale >= 99.95 else f"{value * scale:#.3g}"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> str:
    """The first `labels` columns are aligned to the left, the others to the right."""
    columns = []
    for index, (heading, *cells) in enumerate(zip(headings, *rows, strict=True)):
        width = max(3, len(heading), *map(len, cells))
        pad = str.ljust if index < labels else str.rjust
        columns.append([pad(heading, width), pad(":", width, "-")])
        columns[-1] += [pad(cell, width) for cell in cells]
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))
