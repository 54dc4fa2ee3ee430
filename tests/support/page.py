"""docs/reference/statistics.md, from what each cell does."""

from collections import defaultdict
from pathlib import Path

import ndreduce as nr

from .contract.cells import Cell, offered, works
from .contract.domains import DOMAINS
from .contract.kinds import KINDS
from .contract.operations import OPERATIONS

PAGE = Path(__file__).parents[2] / "docs/reference/statistics.md"
HOW_TO_WRITE = "cd tests && python -m support.page"
TEXT = """# Statistics

Where each statistic is offered, and which inputs it refuses. `tests/contract/test_cells.py` checks
every case against plain NumPy, and `{command}` writes this page.

## Where each one is offered

{offers}

A star marks a function that also has a `nan` form, such as `nansum`. In `describe`, groups and
`rolling`, a percentile is any name from `"p0"` to `"p100"`, such as `"p2.5"`, whose field is
`p2_5`. `inverted_cdf` is `quantile` with that method, the only one that takes weights.

## What is refused

Everything above takes masked arrays, Dask arrays, a Series, DataFrame or DataArray, quantities of
astropy and pint, dates, durations, integers beyond 2⁵³, complex values and bfloat16. It can also
take weights, and skip gaps (NaN or NaT). The exceptions are below: each raises an error, or the
function has no such parameter. [containers.md](containers.md) describes the results.

{refusals}

A histogram refuses those integers only where its edges are also beyond 2⁵³. Where a function has no
`weights` or `skipna`, `describe` often does.
"""
QUOTED = {
    name: f"`{name}`" for name in ("describe", "Accumulator", "fuse", "rolling", "reduce_window")
}
# How the page words a domain or a trait, if not by its name.
WORDS = {
    **QUOTED,
    "function": "its function",
    "moving": "moving windows",
    "running": "running statistics",
    "exponential": "exponential windows",
    "masked": "a mask",
    "astropy": "astropy's units",
    "pint": "pint's units",
    "wide integers": "integers beyond 2⁵³",
    "complex": "complex values",
    "gaps": "gaps to skip",
}


def worded(names, last="or"):
    *most, final = (WORDS.get(name, name) for name in names)
    return f"{', '.join(most)} {last} {final}" if most else final


def capitalised(text):
    return text if text.startswith(("astropy", "pint", "bfloat16")) else text[0].upper() + text[1:]


def table(rows):
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def offer(operation, domain):
    if operation.name not in offered(domain.name):
        return ""
    if domain.prefix is None:
        return "yes"
    function = operation.function_after(domain.prefix)
    return f"`{function}`" + "\\*" * hasattr(nr, f"nan{function}")


def offers():
    heads = ["Statistic", *(QUOTED.get(name, capitalised(name)) for name in DOMAINS)]
    rows = [[x.name, *(offer(x, each) for each in DOMAINS.values())] for x in OPERATIONS.values()]
    return table([heads, *rows])


def candidates(kind, domain):
    """The operations that work for every simpler kind."""
    names = offered(domain)
    return [x for x in names if all(works(Cell(x, domain, each)) for each in kind.simpler())]


def refused_by(kind):
    """Pairs of what and where, in few phrases. What a simpler kind refuses is not said again."""
    possible = {domain: candidates(kind, domain) for domain in DOMAINS}
    refused = {
        domain: [name for name in names if not works(Cell(name, domain, kind))]
        for domain, names in possible.items()
    }
    closed = [domain for domain in DOMAINS if refused[domain] == possible[domain] != []]
    places = defaultdict(list)
    for name in OPERATIONS:
        where = [domain for domain in DOMAINS if name in refused[domain] and domain not in closed]
        if where:
            anywhere = all(name in refused[x] for x in DOMAINS if name in possible[x])
            places["anywhere" if anywhere else worded(where, "and")].append(name)
    phrases = [("everything", worded(closed, "and"))] if closed else []
    return phrases + [(", ".join(names), where) for where, names in places.items()]


def refusals():
    """Kinds that differ in one trait and refuse the same share a row."""
    lasts, firsts = defaultdict(list), defaultdict(list)
    for kind in filter(None, KINDS):
        for phrase in refused_by(kind):
            lasts[phrase, kind[:-1]].append(kind[-1])
    for (phrase, others), last in lasts.items():
        firsts[phrase, others[1:], tuple(last), bool(others)].extend(others[:1])
    rows = []
    for (phrase, middle, last, _), first in firsts.items():
        parts = [worded(each) for each in (first, middle, last) if each]
        rows.append([capitalised(" with ".join(parts)), *phrase])
    return table([["Input", "Refused", "Where"], *rows])


def page():
    return TEXT.format(command=HOW_TO_WRITE, offers=offers(), refusals=refusals())


if __name__ == "__main__":
    PAGE.write_text(page())
