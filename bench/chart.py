"""Draw a chart of the README, from the --json FILE of `python -m bench std` or of bench.jobs."""

import argparse
import json
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from .harness.libraries import OURS
from .harness.measure import READ
from .harness.report import figure
from .jobs.timing import Seconds, total

Record = dict[str, Any]

WIDTH, TOP, MARGIN = 880, 76, 20
COLUMNS, HEADING, LINE, GAP = 2, 22, 16, 16  # of the panels
LABELS, VALUES = 78, 104  # the room to the left and right of the bars
COLOURS = {OURS: "#0b62c4", READ: "#24292f"}
WAYS = {"usual": "usual way", "ours": OURS, "polars": "Polars"}
PEER, INK, FAINT = "#b4bcc6", "#24292f", "#59636e"


def text(x: float, y: float, words: str, style: str = "", colour: str = INK) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" fill="{colour}" {style}>{escape(words)}</text>'


class Panel(NamedTuple):
    title: str
    seconds: dict[str, float]  # of each contender


def std_panels(report: Record) -> Iterator[Panel]:
    for result in report["results"]:
        if (result["suite"], result["group"]) == ("std", "large float"):
            axis = result["constants"]["axis"]
            axes = f"axis {tuple(axis) if type(axis) is list else axis}"
            title = f"{result['inputs']}, {'all axes' if axis is None else axes}"
            yield Panel(title, result["seconds"])


def job_panels(report: Record) -> Iterator[Panel]:
    """A job with steps that call Python for each group has a second panel, without those."""
    for name, steps in report["jobs"].items():
        yield job_panel(f"{name}: {len(steps)} steps", [*steps.values()])
        if left_out := report["left_out"][name]:
            others = [steps[step] for step in steps if step not in left_out]
            yield job_panel(f"{name}, without its {len(left_out)} lambdas", others)


def job_panel(title: str, steps: list[Seconds]) -> Panel:
    return Panel(title, {WAYS[way]: seconds for way, seconds in total(steps).items()})


def bars(panel: Panel, width: float) -> Iterator[str]:
    """One for each contender, quickest first, on a scale of their own."""
    title, seconds = panel
    yield text(0, 12, title, 'font-size="13" font-weight="bold"')
    scale = (width - LABELS - VALUES) / max(seconds.values())
    for row, name in enumerate(sorted(seconds, key=seconds.__getitem__)):
        y, length = HEADING + row * LINE, seconds[name] * scale
        weight = 'font-weight="bold"' if name == OURS else ""
        ink, fill = COLOURS.get(name, FAINT), COLOURS.get(name, PEER)
        label, value = "plain read" if name == READ else name, f"{figure(seconds[name], 1e3)} ms"
        if name not in COLOURS:
            value += f" ({seconds[name] / seconds[OURS]:.1f}\N{MULTIPLICATION SIGN})"
        yield text(LABELS - 6, y + 10, label, f'text-anchor="end" {weight}', ink)
        yield f'<rect x="{LABELS}" y="{y}" width="{length:.1f}" height="12" fill="{fill}"/>'
        yield text(LABELS + length + 5, y + 10, value, weight, ink)


def chart(report: Record, subject: str, panels: list[Panel]) -> str:
    width = (WIDTH - MARGIN) / COLUMNS
    setting = f"{report['processor']}; threads: {report['threads']}."
    note = "Each panel has its own scale. In brackets: the time as a multiple of ndreduce's."
    heading = f"Time of {subject}: shorter is better"
    parts = [
        text(MARGIN, 32, heading, 'font-size="18" font-weight="bold"'),
        text(MARGIN, 54, f"{setting} {note}", 'font-size="11"', FAINT),
    ]
    y = TOP
    for first in range(0, len(panels), COLUMNS):
        row = panels[first : first + COLUMNS]
        for column, panel in enumerate(row):
            parts.append(f'<g transform="translate({MARGIN + column * width:.0f} {y})">')
            parts += [*bars(panel, width - MARGIN), "</g>"]
        y += HEADING + LINE * max(len(panel.seconds) for panel in row) + GAP
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y}" width="{WIDTH}" '
        f'height="{y}" font-family="Helvetica, Arial, sans-serif" font-size="11">'
    )
    return "\n".join(
        [head, f'<rect width="{WIDTH}" height="{y}" fill="#fff"/>', *parts, "</svg>\n"]
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.chart", description=__doc__)
    parser.add_argument("results", type=Path, metavar="FILE.json")
    parser.add_argument("--output", type=Path, metavar="FILE.svg", help="default: in docs/images/")
    options = parser.parse_args()
    try:
        report = json.loads(options.results.read_text())
        of_jobs = "jobs" in report
        panels = [*(job_panels if of_jobs else std_panels)(report)]
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"cannot read results from {options.results}: {error}")
    if not panels:
        parser.error(f"{options.results} has none of the large float cases of the std suite")
    output = options.output or Path("docs/images/jobs.svg" if of_jobs else "docs/images/speed.svg")
    output.write_text(chart(report, "whole jobs" if of_jobs else "std", panels), encoding="utf-8")


if __name__ == "__main__":
    main()
