"""Time users' jobs, each step as people write it today and with ndreduce, on all threads."""

import argparse
import importlib
import importlib.util
import json
import warnings
from pathlib import Path

import ndreduce

from ..harness.report import processor
from . import arrays, chosen, crops, tables
from .timing import counted, measure, print_steps, print_together, total

JOBS = tables.JOBS | arrays.JOBS | crops.JOBS | chosen.JOBS


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.jobs", description=__doc__)
    add = parser.add_argument
    add("--jobs", nargs="+", choices=JOBS, default=[*JOBS])
    add("--rounds", type=int, default=3, help="the best is kept (default: 3)")
    add("--json", type=Path, metavar="FILE", help="also write the results here")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    for accessor in ("ndreduce.pandas", "ndreduce.xarray"):
        importlib.import_module(accessor)
    warnings.simplefilter("ignore")
    setting = {"processor": processor(), "threads": ndreduce.get_num_threads()}
    print("{processor}; threads: {threads}".format(**setting), ndreduce.build_info()["isa"])
    if not (with_polars := importlib.util.find_spec("polars") is not None):
        print("Polars is not installed.")
    results = {}
    for name in options.jobs:
        with JOBS[name].setting():
            results[name] = measure(JOBS[name], options.rounds, with_polars)
        print_steps(name, results[name], JOBS[name].left_out)
    left_out = {name: [*JOBS[name].left_out] for name in results}
    if len(of_pandas := [name for name in results if name in tables.JOBS]) > 1:
        whole = {name: total(results[name].values()) for name in of_pandas}
        print_together("The pandas jobs, whole", whole)
        without = {name: counted(results[name], left_out[name]) for name in of_pandas}
        print_together("The pandas jobs, without the steps marked *", without)
    if options.json:
        report = {**setting, "jobs": results, "left_out": left_out}
        options.json.write_text(json.dumps(report, indent=1) + "\n")


if __name__ == "__main__":
    main()
