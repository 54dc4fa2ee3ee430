'''Completes docstrings in NumPy's style, so that what several share is written once.

A template is the text of some sections, and decorates a function:

    documented = Template("""
    Parameters
    ----------
    axis : int
        The axis to reduce.
    """)

The function's docstring gets each section that it lacks, and an entry for each parameter of its
signature, in that order and with that default. Its own entries override the template's. The
function is not wrapped, so its calls cost no more.
'''

import inspect
import re
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from ..._core.dtypes import NO_VALUE

Documented = TypeVar("Documented", bound=Callable[..., Any])

SUMMARY, PARAMETERS = "", "Parameters"
SECTIONS = (SUMMARY, PARAMETERS, "Attributes", "Returns", "Raises", "See Also", "Notes", "Examples")
HEADING = re.compile(r"\n([A-Z].*)\n---+\n")
ENTRY = re.compile(r"^\**(\w+) : (.*)((?:\n+ .*)*)", re.MULTILINE)
STARS: dict[Any, str] = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
KEEPS_DOCSTRINGS = sys.flags.optimize < 2


class Template:
    """Sections of a docstring. In `one | other`, those of `other` win, and so do its entries."""

    def __init__(self, text: str | None = None) -> None:
        self.sections = sections_of(text) if text else {}
        self.entries = entries_of(self.sections.pop(PARAMETERS, ""))

    def __or__(self, other: "Template") -> "Template":
        both = Template()
        both.sections, both.entries = self.sections | other.sections, self.entries | other.entries
        return both

    def extended(self, text: str | None) -> "Template":
        return self | Template(text)

    def __call__(self, function: Documented) -> Documented:
        if KEEPS_DOCSTRINGS:
            function.__doc__ = self.extended(function.__doc__).text(inspect.signature(function))
        return function

    def text(self, signature: inspect.Signature) -> str:
        described = (x for x in signature.parameters.values() if x.name in self.entries)
        entries = "\n".join([entry(x, *self.entries[x.name]) for x in described])
        return joined(self.sections | {PARAMETERS: entries})


def sections_of(text: str) -> dict[str, str]:
    """The text of each, by its heading. The closing quotes show how far all are indented."""
    margin = text[len(text.rstrip(" ")) :]
    summary, *rest = HEADING.split("\n" + text.replace(f"\n{margin}", "\n"))
    pairs = zip([SUMMARY, *rest[::2]], [summary, *rest[1::2]], strict=True)
    return {heading: body.strip() for heading, body in pairs if body.strip()}


def entries_of(section: str) -> dict[str, tuple[str, str]]:
    """The type and the indented text of each, by its name."""
    return {name: (kind, text) for name, kind, text in ENTRY.findall(section)}


def entry(parameter: inspect.Parameter, kind: str, text: str) -> str:
    default = parameter.default
    if default is not parameter.empty and ", default " not in kind and ", optional" not in kind:
        is_absent = default is None or default is NO_VALUE
        kind += ", optional" if is_absent else f", default {default!r}".replace("'", '"')
    return f"{starred(parameter)} : {kind}{text}"


def starred(parameter: inspect.Parameter) -> str:
    return STARS.get(parameter.kind, "") + parameter.name


def joined(sections: dict[str, str]) -> str:
    present = [x for x in sorted(sections, key=SECTIONS.index) if sections[x]]
    parts = [f"{x}\n{'-' * len(x)}\n{sections[x]}" if x else sections[x] for x in present]
    return "\n\n".join(parts) + "\n"


def with_fields(record: Documented) -> Documented:
    """Gives each field of a named tuple its text from the section "Attributes"."""
    section = sections_of(record.__doc__ or "").get("Attributes", "")
    for name, (_, text) in entries_of(section).items():
        getattr(record, name).__doc__ = " ".join(text.split())
    return record
