"""A Sphinx extension that writes docs/generated/ from the docstrings, and adds the navigation.

autodoc would name each class by the private module that defines it, and not as a user reaches it.
"""

import inspect
import re
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from contents import FAMILIES, INTRODUCTIONS, classes
from sphinx.application import Sphinx
from sphinx.ext.napoleon import NumpyDocstring

import ndreduce as nr

FOLDER = "generated"
CHANGELOG = "```{include} ../../CHANGELOG.md\n:relative-docs: docs/\n```\n"
NAVIGATION = "\n```{eval-rst}\n.. include:: _site/navigation.rst\n```\n"
TO_CHANGELOG = re.compile(r"\]\((\.\./)+CHANGELOG\.md")


def heading(title: str, line: str = "=") -> str:
    return f"{title}\n{line * len(title)}\n\n"


def signature(thing: Any) -> str:
    """Without `self` and the annotations, since the docstring has the types."""
    whole = inspect.signature(thing)
    bare = [x.replace(annotation=x.empty) for x in whole.parameters.values() if x.name != "self"]
    return str(inspect.Signature(bare)).replace("<no value>", "...")


def prose(app: Sphinx, thing: Any) -> str:
    return f"{NumpyDocstring(inspect.getdoc(thing) or '', app.config)}\n\n"


def described(app: Sphinx, kind: str, head: str, thing: Any, module: str) -> str:
    text = textwrap.indent(prose(app, thing), "   ")
    return f".. py:{kind}:: {head}\n   :module: {module}\n\n{text}"


def summaries(things: Mapping[str, Any], link: str) -> str:
    """A table with the first line of each docstring. `link` has a field for the name."""
    rows = (
        f"   * - {link.format(name=name)}\n     - {thing.__doc__.splitlines()[0]}\n"
        for name, thing in things.items()
    )
    return f".. list-table::\n   :class: summaries\n\n{''.join(rows)}\n"


def index(section: str, body: str, pages: list[str]) -> str:
    title, introduction = INTRODUCTIONS[section]
    tree = "".join(f"   {section}/{page}\n" for page in pages)
    start = f".. py:currentmodule:: ndreduce\n\n{heading(title)}{introduction}\n\n"
    return f"{start}{body}.. toctree::\n   :hidden:\n\n{tree}"


def function_pages(app: Sphinx) -> Iterator[tuple[str, str]]:
    families = {title: names.split() for title, names in FAMILIES.items()}
    listed = [name for names in families.values() for name in names]
    if missing := {x for x in nr.__all__ if not inspect.isclass(getattr(nr, x))} - {*listed}:
        raise LookupError(f"docs/_site/contents.py has no family for {', '.join(missing)}")
    tables = (
        heading(title, "-") + summaries({name: getattr(nr, name) for name in names}, "`{name}`")
        for title, names in families.items()
    )
    yield "functions", index("functions", "".join(tables), sorted(listed))
    for name in listed:
        function = getattr(nr, name)
        body = described(app, "function", name + signature(function), function, "ndreduce")
        yield f"functions/{name}", f".. py:currentmodule:: ndreduce\n\n{heading(name)}{body}"


def class_page(app: Sphinx, name: str, owner: type, module: str) -> str:
    """A stand-in has no module, and no entry of its own: its name is that of a method."""
    head = name + (signature(owner) if name in nr.__all__ else "")
    page = f".. py:currentmodule:: {module or None}\n\n{heading(name)}"
    page += described(app, "class", head, owner, module) if module else prose(app, owner)
    names = [] if issubclass(owner, tuple) else [x for x in dir(owner) if not x.startswith("_")]
    members = {each: getattr(owner, each) for each in names}
    page += summaries(members, f"`~{name}.{{name}}`") if members else ""
    for each, member in members.items():
        kind, rest = ("method", signature(member)) if callable(member) else ("property", "")
        page += described(app, kind, f"{name}.{each}{rest}", member, module)
    return page


def class_pages(app: Sphinx) -> Iterator[tuple[str, str]]:
    for section, owners in classes().items():
        table = summaries(owners, f":doc:`{section}/{{name}}`")
        yield section, index(section, table, [*owners])
        for name, owner in owners.items():
            module = "ndreduce" if section == "classes" else ""
            yield f"{section}/{name}", class_page(app, name, owner, module)


def write_pages(app: Sphinx) -> None:
    """It touches only the files that change, so Sphinx need not read the others again."""
    folder = Path(app.srcdir, FOLDER)
    pages = {folder / f"{x}.rst": text for x, text in (*function_pages(app), *class_pages(app))}
    pages[folder / "changelog.md"] = CHANGELOG
    for stale in {*folder.rglob("*.rst")} - pages.keys():
        stale.unlink()
    for path, text in pages.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists() or path.read_text("utf-8") != text:
            path.write_text(text, "utf-8")


def adapt_page(app: Sphinx, name: str, source: list[str]) -> None:
    """The Markdown files have no directives, so that they read well by themselves."""
    source[0] = TO_CHANGELOG.sub(f"](/{FOLDER}/changelog.md", source[0])
    source[0] += NAVIGATION if name == app.config.root_doc else ""


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", write_pages)
    app.connect("source-read", adapt_page)
    return {"parallel_read_safe": True}
