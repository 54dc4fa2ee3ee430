"""docs/statistics.md, from what each cell does. To write it: cd tests; python -m support.overview"""

from collections import defaultdict
from pathlib import Path

from .cells import Cell, offered, works
from .domains import DOMAINS
from .kinds import KINDS, PLAIN
from .operations import OPERATIONS

PAGE = Path(__file__).parents[2] / "docs/statistics.md"
TEXT = """{plain}

{refusals}
"""


def table(rows):
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def plain():
    rows = [[name, *("yes" * (name in offered(x)) for x in DOMAINS)] for name in OPERATIONS]
    return table([["Operation", *DOMAINS], *rows])


def candidates(kind, domain):
    """The operations that work for every simpler kind."""
    names = offered(domain)
    return [x for x in names if all(works(Cell(x, domain, each)) for each in kind.simpler())]


def refusals(kind):
    """In as few phrases as may be. What a simpler kind refuses is not said again."""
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
            places["anywhere" if anywhere else ", ".join(where)].append(name)
    phrases = [("everything", ", ".join(closed))] if closed else []
    return phrases + [(", ".join(names), where) for where, names in places.items()]


def page():
    rows = [[str(kind), *phrase] for kind in KINDS if kind != PLAIN for phrase in refusals(kind)]
    return TEXT.format(plain=plain(), refusals=table([["Input", "Refused", "Where"], *rows]))
