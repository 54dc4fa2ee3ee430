"""The docstrings of the methods of a stand-in.

A method with options of its own has its kernel's docstring. One that mirrors the host's has a
docstring that is made here, from the two signatures.
"""

from collections.abc import Container, Mapping
from inspect import Signature
from typing import NamedTuple

from .._api.docstrings.statistics import worded
from .._api.docstrings.template import Template, starred
from .stand_in import Method

MIRROR = """\
`{host}.{name}` of {library}, run by ndreduce's kernels where they apply.

For what it computes, see the help of the same method without ``.nr``.
{parameters}
Returns
-------
object
    What {library} gives.{note}

Notes
-----
Data or arguments that have no kernel go to {library} itself, and the reason is logged at DEBUG
level on the ``ndreduce`` logger.

Examples
--------
>>> data = {data}
{example}
"""
HONOURED = "As in {library}. The kernels take the usual values, and {library} gets the others."
OTHERS = "As in {library}. Anything but the default sends the call to {library}."
OPENED = " Its methods use the kernels too."
COMPARED = """\
>>> ours = data.nr{call}
>>> {same}(ours, data{call}{options})
True"""


class Manual(NamedTuple):
    """What a host's docstrings are made of. Each stand-in has its own `opening`."""

    library: str
    glossary: Template
    data: str  # the code that makes `data` in the examples
    # For a method that needs arguments, what follows its name in an example.
    arguments: Mapping[str, str]
    # For one that the host can run only with another package, the values that the example gives.
    results: Mapping[str, str] = {}
    opening: str = ""  # what leads from `.nr` to the stand-in

    def after(self, opening: str) -> "Manual":
        return self._replace(opening=self.opening + opening)

    def of_kernel(self, method: Method, signature: Signature) -> str:
        """A kernel that serves many statistics has fields in its docstring, as `worded` fills."""
        text = method.kernel.__doc__ or ""
        text = worded(text, method.row) if method.row and "{meaning}" in text else text
        return self.glossary.extended(text).text(signature)

    def of_mirror(
        self, host: type, name: str, method: Method, signature: Signature, honoured: Container[str]
    ) -> str:
        _, *parameters = signature.parameters.values()
        entries = ""
        for text, wanted in (HONOURED, True), (OTHERS, False):
            if names := [starred(x) for x in parameters if (x.name in honoured) is wanted]:
                entries += f"{', '.join(names)}\n    {text.format(library=self.library)}\n"
        arguments = self.arguments.get(name, "()")
        return MIRROR.format(
            host=host.__name__,
            name=name,
            library=self.library,
            parameters=entries and f"\nParameters\n----------\n{entries}",
            note=OPENED if ")." in arguments else "",  # the example goes on to another method
            data=self.data,
            example=self._example(name, f"{self.opening}.{name}{arguments}", method),
        )

    def _example(self, name: str, call: str, method: Method) -> str:
        if name in self.results:
            return f">>> data.nr{call}.values.round(2)\n{self.results[name]}"
        if method.row and method.row.locates:  # its labels may be dates
            return COMPARED.format(call=call, same="np.array_equal", options="")
        return COMPARED.format(call=call, same="np.allclose", options=", equal_nan=True")
