"""Time ndreduce against its peers and a plain read, and print Markdown tables."""

import argparse
import json
import re
import warnings
from pathlib import Path
from typing import Any

import ndreduce

from .harness import report
from .harness.libraries import LIBRARIES, OURS, use_threads
from .harness.measure import measure
from .suites.table import SUITES


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    add, peers = parser.add_argument, [name for name in LIBRARIES if name != OURS]
    add("suites", nargs="+", choices=[*SUITES, "all"])
    add("--threads", type=positive, default=ndreduce.get_num_threads(), help="default: all")
    add("--cases", default="", metavar="REGEX", help="only cases whose group or name matches")
    add("--peers", nargs="*", choices=peers, default=peers, help="only these; none if empty")
    add("--rounds", type=positive, default=5, help="the best is kept (default: 5)")
    add("--json", type=Path, metavar="FILE", help="also write the results here")
    options = parser.parse_args()
    try:
        options.cases = re.compile(options.cases, re.IGNORECASE)
        use_threads(options.threads)
    except (ValueError, re.error) as error:
        parser.error(str(error))
    return options


def run_suite(suite: str, options: argparse.Namespace, usable: list[str]) -> list[dict[str, Any]]:
    """Print the suite's tables and return its records."""
    everything, records = [], []
    for benchmark in SUITES[suite]:
        if benchmark.needs and not LIBRARIES[benchmark.needs].version():
            print(f"\nSkipped, since {benchmark.needs} is not installed: {benchmark.title}")
            continue
        contenders = [name for name in benchmark.contenders if name in usable]
        results = [
            measure(benchmark, case, contenders, options.rounds)
            for case in benchmark.cases
            if options.cases.search(case.name) or options.cases.search(case.group)
        ]
        if results:
            print(f"\n{report.times_table(benchmark.title, contenders, results)}", flush=True)
        everything += results
        records += [report.record(suite, benchmark.title, result) for result in results]
    if everything:
        print(f"\n{report.means_table(everything)}", flush=True)
    return records


def main() -> None:
    options = parse_options()
    warnings.simplefilter("ignore")  # of slices that are all NaN, for one
    versions = {name: LIBRARIES[name].version() for name in (OURS, *options.peers)}
    setting = {
        "processor": report.processor(),
        "threads": options.threads,
        "rounds": options.rounds,
        "build": ndreduce.build_info(),
        "versions": versions,
    }
    print(report.preamble(setting), flush=True)

    usable = [name for name, version in versions.items() if version]
    suites = SUITES if "all" in options.suites else options.suites
    records = [record for suite in suites for record in run_suite(suite, options, usable)]
    if not records:
        raise SystemExit(f"no case matches {options.cases.pattern!r}")
    if options.json:
        options.json.write_text(json.dumps({**setting, "results": records}, indent=1) + "\n")


if __name__ == "__main__":
    main()
