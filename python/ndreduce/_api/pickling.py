"""A function is pickled as the name of its module, which must then lead to it in every release."""

import sys
from types import ModuleType

# Those that pickles made by version 0.1.0 may name.
FORMER_MODULES = (
    *("_average", "_fuse", "_nanreductions", "_reductions", "_runtime"),
    *("_windows", "_windows.moving", "_windows.reducing", "_windows.scattering"),
)


def publish(package: ModuleType) -> None:
    """Make the package the home of its public names, for pickles both new and old."""
    for name in package.__all__:
        getattr(package, name).__module__ = package.__name__
    for former in FORMER_MODULES:
        sys.modules[f"{package.__name__}.{former}"] = package
