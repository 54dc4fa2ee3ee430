"""A DataFrame is read in one dtype, which would round its integers beyond 2**53 beside floats."""

import inspect
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from ..._core.dtypes import EXACT, is_long, nearest
from .frames import blocks
from .hosts import is_frame

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def places_by_dtype(frame: Any) -> dict[Any, list[int]]:
    places = defaultdict(list)
    for place, dtype in enumerate(frame.dtypes.tolist()):
        places[dtype].append(place)
    return places


def each_dtype(call: Callable[[Any], Any], frame: Any) -> Any:
    """For a call that gives a frame like its own, so that each column keeps its dtype."""
    places = places_by_dtype(frame).values()
    joined = sys.modules["pandas"].concat([call(frame.iloc[:, own]) for own in places], axis=1)
    return joined.iloc[:, np.argsort(np.concatenate([*places]))].set_axis(frame.columns, axis=1)


def rounded_columns(a: Any) -> list[list[int]]:
    """For each dtype that has any, the places of the columns that promotion would round."""
    by_dtype = places_by_dtype(a) if is_frame(a) else {}
    kinds = {dtype.kind for dtype in by_dtype}
    if not ("f" in kinds or {"i", "u"} <= kinds):
        return []
    found = []
    for dtype, places in by_dtype.items():
        if is_long(dtype) and len(a):
            parts = (np.ma.filled(values, 0) for _, values in blocks(a.iloc[:, places]))
            wide = np.concatenate([(x.min(0) <= -EXACT) | (x.max(0) >= EXACT) for x in parts])
            found.append(np.array(places)[wide].tolist())
    return [*filter(None, found)]


def from_least(a: Any) -> Any:
    """For a statistic that no offset changes: such columns are measured from their least value."""
    for places in rounded_columns(a):
        a = a.copy(deep=False)
        for place in places:
            column = a.iloc[:, place]
            if int(column.max()) - int(least := column.min()) < 2**63:
                a.isetitem(place, column - least)
    return a


def from_order(a: Any) -> Any:
    """For a statistic of ranks: such columns become the numbers of their distinct values."""
    for places in rounded_columns(a):
        a = a.copy(deep=False)
        for place in places:
            column = a.iloc[:, place]
            codes = column.factorize(sort=True)[0].astype(f"{column.dtype.kind}8")
            a.isetitem(place, column * 0 + codes)  # which keeps its dtype and its gaps
    return a


def is_down_the_rows(axis: Any) -> bool:
    return axis in (0, -2) if type(axis) is int else np.ravel(axis).tolist() in ([0], [-2])


def exact_in_columns(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a function with an `axis` or a `domain`. It runs again for columns that it rounded."""
    signature = inspect.signature(function)

    @wraps(function)
    def run(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        for frame in frames_among((*args, *kwargs.values()) if kwargs else args):
            given = signature.bind(*args, **kwargs).arguments
            axis = given["domain"].axis if "domain" in given else given.get("axis")
            if not is_down_the_rows(axis):
                break
            for places in rounded_columns(frame):
                alike = only_columns(frame, places)
                options = {name: swapped(x, frame, alike) for name, x in kwargs.items()}
                options.update({"out": None} if "out" in options else {})
                amend(result, run(*swapped(args, frame, alike), **options), places)
        return result

    return run


def frames_among(arguments: Iterable[Any]) -> list[Any]:
    """A pair of variables is a tuple."""
    frame, found = getattr(sys.modules.get("pandas"), "DataFrame", ()), []
    for each in arguments:
        if type(each) is tuple:
            found += [x for x in each[:2] if isinstance(x, frame)]
        elif isinstance(each, frame):
            found.append(each)
    return found


def swapped(argument: Any, old: Any, new: Any) -> Any:
    if type(argument) is tuple:
        return tuple(swapped(each, old, new) for each in argument)
    return new if argument is old else argument


def only_columns(frame: Any, places: list[int]) -> Any:
    """The first of them stands in for all the others, so that the other arguments still fit."""
    chosen = np.full(frame.shape[1], places[0])
    chosen[places] = places
    return frame.iloc[:, chosen].set_axis(frame.columns, axis=1)


def amend(result: Any, exact: Any, places: list[int]) -> None:
    """Results that are of the columns' own dtype stay, since they have to be rounded anyway."""
    if isinstance(result, tuple | list):
        for each, other in zip(result, exact, strict=True):
            amend(each, other, places)
    elif is_frame(result):
        result.iloc[:, places] = exact.iloc[:, places].to_numpy()
    elif isinstance(result, np.ndarray) and result.dtype == exact.dtype:
        result[..., places] = np.ma.filled(exact[..., places], nearest(np.nan, result.dtype))
