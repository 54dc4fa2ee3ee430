"""Arithmetic between groups and an object that has a value for each, as in `groups - normal`."""

import operator
from collections.abc import Callable
from typing import Any

import xarray as xr

from ..._core.faults import NoKernel
from ..._operands.groups.strays import may_stray
from ..._ops.groups.spreading import gathered
from .._coordinates import Coords, coords_of, data_variables
from .._variables import DATES, NUMBERS, Data, shared, values_of
from .combinations import Keys
from .keys import Key

Operator = Callable[[Any, Any], Any]

COMPARISONS = "lt le gt ge eq ne".split()  # noqa: SIM905
ARITHMETIC = "add sub mul truediv floordiv mod pow and or xor lshift rshift".split()  # noqa: SIM905


def reflection(function: Operator) -> Operator:
    return lambda a, b: function(b, a)


OPERATORS: dict[str, Operator] = {
    x: getattr(operator, f"__{x}__") for x in COMPARISONS + ARITHMETIC
}
OPERATORS |= {f"r{name}": reflection(OPERATORS[name]) for name in ARITHMETIC}


def for_each_label(other: Any, data: Data, keys: Keys) -> Data:
    """`other`, with the grouped dimension in place of the groups'. xarray does the rest."""
    key = keys.each[0]
    if keys.each[1:] or key.along is None or len(key.dims) > 1 or may_stray(key.codes.data):
        raise NoKernel("the groups are not the distinct values of labels along one dimension")
    (dim,) = key.dims
    if not (isinstance(other, Data) and key.name in other.dims and dim not in other.dims):
        raise NoKernel(f"the operand does not have {key.name} in place of {dim}")
    if key.name not in other.xindexes or not other.get_index(key.name).equals(key.index):
        raise NoKernel("the operand has other labels than the groups")
    if data.chunks or other.chunks:
        raise NoKernel("the values are lazy")
    if not all(dim in each.dims for each in data_variables(data).values()):
        raise NoKernel(f"a variable lacks {dim}")
    coords = spread_coordinates(coords_of(other), key, key.along)
    variables = {name: spread(each, key) for name, each in data_variables(other).items()}
    if isinstance(other, xr.DataArray):
        return coords.as_array(variables[other.name], other.name)
    if shared(variables, coords.variables):
        raise NoKernel("a variable of the operand is a coordinate of the labels")
    return coords.as_dataset(variables, other.attrs)


def spread(variable: xr.Variable, key: Key) -> xr.Variable:
    if key.name not in variable.dims:
        return variable
    if not variable.size:
        raise NoKernel("there are no values")
    axis, values = variable.dims.index(key.name), values_of(variable, NUMBERS + DATES)
    dims = (*variable.dims[:axis], *key.dims, *variable.dims[axis + 1 :])
    return xr.Variable(dims, gathered(values, key.codes.data, axis), variable.attrs)


def spread_coordinates(own: Coords, key: Key, of_labels: Coords) -> Coords:
    """xarray takes a scalar coordinate for one that is the same in every group."""
    moved = {}
    for name, each in own.variables.items():
        each = each if each.dims else each.set_dims({key.name: len(key.index)})
        if key.name in each.dims:
            moved[name] = each.to_base_variable()[{key.name: key.codes}]
    if key.dims[0] in moved:
        raise NoKernel(f"the operand has a coordinate named {key.dims[0]}")
    own = own.updated(Coords(moved, {}))
    return own.updated(of_labels).updated(own)  # its own come first, and prevail
