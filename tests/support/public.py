"""Everything that a user can call or read, found by looking and not from a list."""

import importlib
import importlib.util

import numpy as np

import ndreduce as nr
from ndreduce._accessor.stand_in import StandIn

HOSTS = [name for name in ("pandas", "xarray") if importlib.util.find_spec(name)]


def stand_ins(base=StandIn):
    """The classes that nothing inherits from, which are those that a user meets."""
    for each in base.__subclasses__():
        yield from stand_ins(each) if each.__subclasses__() else [each]


def members(owner):
    """Its public methods and properties, but for those of Python's tuples and named tuples."""
    names = {*dir(owner)} - {*(dir(tuple) if issubclass(owner, tuple) else ())}
    names -= {*getattr(owner, "_fields", ())}
    return {name: getattr(owner, name) for name in sorted(names) if not name.startswith("_")}


def public():
    """By a name that tells which each is."""
    for host in HOSTS:
        importlib.import_module(f"ndreduce.{host}")
    fused, groups, windows = nr.fuse(np.sum), nr.groupby([0]), nr.rolling()
    objects = [nr.Accumulator(), groups, windows, fused, fused.explain(np.ones(2))]
    objects += [nr.describe([1]), nr.regression([1], [1]), nr.top_k([1], 1)]
    classes = {type(x).__name__: type(x) for x in (*objects, nr.sigma_clipped_stats([1]))}
    for each in stand_ins():
        package, host, *_ = f"{each.__module__}.".split(".")
        classes |= {f"{host}.{each.__name__}": each} if package == "ndreduce" else {}
    found = {name: getattr(nr, name) for name in nr.__all__} | classes
    for title, owner in classes.items():
        found |= {f"{title}.{name}": member for name, member in members(owner).items()}
    return found | {"GroupBy.p2_5": groups.p2_5, "Rolling.p90": windows.p90}
