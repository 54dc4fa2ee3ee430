"""Draw the README's chart from the results of `python -m bench std --json FILE`."""

import argparse
import json
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

from .libraries import OURS
from .measure import READ
from .report import figure

Record = dict[str, Any]

WIDTH, TOP, MARGIN = 880, 76, 20
COLUMNS, HEADING, LINE, GAP = 2, 22, 16, 16  # of the panels
LABELS, VALUES = 78, 92  # the room to the left and right of the bars
COLOURS = {OURS: "#0b62c4", READ: "#24292f"}
PEER, INK, FAINT = "#b4bcc6", "#24292f", "#59636e"


def text(x: float, y: float, words: str, style: str = "", colour: str = INK) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" fill="{colour}" {style}>{escape(words)}</text>'


def panel(result: Record, width: float) -> Iterator[str]:
    """One case: a bar for each contender, quickest first, on a scale of its own."""
    seconds, axis = result["seconds"], result["constants"]["axis"]
    axes = "all axes" if axis is None else f"axis {tuple(axis) if type(axis) is list else axis}"
    yield text(0, 12, f"{result['inputs']}, {axes}", 'font-size="13" font-weight="bold"')
    scale = (width - LABELS - VALUES) / max(seconds.values())
    for row, name in enumerate(sorted(seconds, key=seconds.get)):
        y, length = HEADING + row * LINE, seconds[name] * scale
        weight = 'font-weight="bold"' if name == OURS else ""
        ink, fill = COLOURS.get(name, FAINT), COLOURS.get(name, PEER)
        label, value = "plain read" if name == READ else name, f"{figure(seconds[name], 1e3)} ms"
        if name not in COLOURS:
            value += f" ({seconds[name] / seconds[OURS]:.1f}\N{MULTIPLICATION SIGN})"
        yield text(LABELS - 6, y + 10, label, f'text-anchor="end" {weight}', ink)
        yield f'<rect x="{LABELS}" y="{y}" width="{length:.1f}" height="12" fill="{fill}"/>'
        yield text(LABELS + length + 5, y + 10, value, weight, ink)


def chart(report: Record, results: list[Record]) -> str:
    width = (WIDTH - MARGIN) / COLUMNS
    setting = f"{report['processor']}; threads: {report['threads']}."
    note = "Each panel has its own scale. In brackets: the time as a multiple of ndreduce's."
    parts = [
        text(MARGIN, 32, "Time of std: shorter is better", 'font-size="18" font-weight="bold"'),
        text(MARGIN, 54, f"{setting} {note}", 'font-size="12"', FAINT),
    ]
    y = TOP
    for first in range(0, len(results), COLUMNS):
        row = results[first : first + COLUMNS]
        for column, result in enumerate(row):
            parts.append(f'<g transform="translate({MARGIN + column * width:.0f} {y})">')
            parts += [*panel(result, width - MARGIN), "</g>"]
        y += HEADING + LINE * max(len(result["seconds"]) for result in row) + GAP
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
    parser.add_argument("--output", type=Path, default="docs/speed.svg", metavar="FILE.svg")
    options = parser.parse_args()
    try:
        report = json.loads(options.results.read_text())
        results = [
            result
            for result in report["results"]
            if (result["suite"], result["group"]) == ("std", "large float")
        ]
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"cannot read results from {options.results}: {error}")
    if not results:
        parser.error(f"{options.results} has none of the large float cases of the std suite")
    options.output.write_text(chart(report, results), encoding="utf-8")


if __name__ == "__main__":
    main()
