"""The attribute `.nr`.

The hosts' own registration would keep the accessor in the object, which could then be neither
pickled nor freed at once.
"""

from collections.abc import Callable
from typing import Any

NAME = "nr"


class Attribute:
    """`clash` gives None, or else what else an object has by that name, and how to get it."""

    def __init__(self, accessor: type, clash: Callable[[Any], str | None]) -> None:
        self._accessor, self._clash = accessor, clash

    def __get__(self, data: Any, owner: type | None = None) -> Any:
        if data is None:
            return self._accessor
        if clash := self._clash(data):  # an AttributeError would only make the host look further
            raise ValueError(
                f".{NAME} is ndreduce's accessor, but this {type(data).__name__} also has {clash}; "
                "rename that to use the accessor"
            )
        return self._accessor(data)


def install(owner: type, accessor: type, clash: Callable[[Any], str | None]) -> None:
    setattr(owner, NAME, Attribute(accessor, clash))
