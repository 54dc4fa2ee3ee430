"""The units of astropy, pint and unyt, none of which is imported."""

from collections.abc import Callable, Sequence
from typing import Any

from ..._core.table.row import Spread, Total

Powers = Sequence[int] | None  # as Statistic.units


def is_pint(value: Any) -> bool:
    return hasattr(type(value), "to_base_units") and hasattr(type(value), "magnitude")


def unit_of(a: Any) -> Any:
    """That of a quantity, and otherwise None."""
    if not (hasattr(type(a), "to_value") or is_pint(a)):
        return None
    return a.unit if hasattr(type(a), "unit") else getattr(a, "units", None)


def in_unit(value: Any, unit: Any) -> Any:
    """As plain numbers. Those that are plain already are taken to be in that unit."""
    if unit_of(value) is None:
        return value
    if unit is None:
        raise TypeError(f"{value} has a unit, but the values that it goes with are plain numbers")
    return value.m_as(unit) if is_pint(value) else value.to_value(unit)


def is_neutral(unit: Any) -> bool:
    """Whether values in it are plain numbers, as the cosine of an angle is."""
    return unit is None or str(unit) in ("", "1", "dimensionless")


def of_differences(unit: Any) -> Any:
    """Another than the unit itself if that has an offset, or is logarithmic as astropy's may be."""
    if hasattr(unit, "function_unit"):
        return unit.function_unit
    difference = 1 * unit - 1 * unit
    if is_pint(difference) and difference.magnitude:  # pint takes it for a ratio
        raise TypeError(f"differences of {unit} have no unit; convert the values to a linear one")
    return unit_of(difference)


def with_units(result: Any, units: Sequence[Any], powers: Powers) -> Any:
    """The result of one variable or two, as a quantity if any of them is one."""
    if powers is None and units[0] is not None:
        raise TypeError(f"this statistic takes plain numbers, and the values are in {units[0]}")
    for unit, power in zip(units, powers or (), strict=False):
        if unit is None or not power:
            continue
        if isinstance(powers, Total) and of_differences(unit) != unit:
            raise TypeError(f"a total of {unit} is not in {unit}; convert to a unit with a true 0")
        unit = of_differences(unit) if isinstance(powers, Spread) else unit
        result = times_unit(result, unit if power == 1 else unit**power)
    return result


def times_unit(values: Any, unit: Any) -> Any:
    """pint refuses to multiply by a unit with an offset, such as degC, but can attach it."""
    if hasattr(type(unit), "compatible_units") and not is_pint(values):
        return type(1 * unit)(values, unit)
    return values * unit


def check_keeps_unit(name: str, function: Callable[[Any, Any], Any], unit: Any) -> None:
    """For a function that combines the values of a window, whose result is given their unit."""
    if unit is None:
        return
    try:
        found = unit_of(function(1 * unit, 1 * unit))
    except (TypeError, ValueError):  # it was written for plain numbers, and so cannot tell
        return
    if found != unit:
        raise TypeError(f"{name} does not keep the unit {unit}; give it plain numbers")
