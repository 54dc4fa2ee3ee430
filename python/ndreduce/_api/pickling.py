"""A pickle names the modules of its functions and classes, which every later release must have.

New ones name only the package itself.
"""

import sys
from types import ModuleType
from typing import Any

from .._operands.groups.bins import bin_codes, exact_bin_codes
from .._operands.groups.labels import checked_codes, encode
from .._ops.groups.combinations import product_codes
from .results import ClippedStats, Regression, TopK, description
from .windows.rolling import Rolling

# What rebuilds results and windows, and what the tasks of lazy groups call. The package has each
# with an underscore before its name.
BUILDERS: tuple[Any, ...] = (
    *(description, Regression, ClippedStats, TopK, Rolling),
    *(encode, checked_codes, bin_codes, exact_bin_codes, product_codes),
)
# The modules that earlier releases named, and that are gone.
FORMER_MODULES = (
    *("_average", "_describe", "_nanreductions", "_reductions", "_runtime"),
    *("_windows", "_windows.moving", "_windows.reducing", "_windows.scattering"),
    *("_api.pairs", "_api.robust", "_inputs.labels"),
)


def publish(package: ModuleType) -> None:
    """Make the package the home of all that is pickled, and a stand-in for the former modules."""
    former = ModuleType("former")
    for name in package.__all__:
        getattr(package, name).__module__ = package.__name__
        setattr(former, name, getattr(package, name))
    for builder in BUILDERS:
        builder.__module__, builder.__qualname__ = package.__name__, f"_{builder.__name__}"
        setattr(package, builder.__qualname__, builder)
        setattr(former, builder.__name__, builder)
    for name in FORMER_MODULES:
        sys.modules[f"{package.__name__}.{name}"] = former
    # Version 0.1.0 had the decorator in a module whose name is now that of the planner's folder.
    vars(sys.modules[f"{package.__name__}._fuse"]).update(fuse=package.fuse)
