"""The codes and labels of one key."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...._core.dtypes import Array
from ...._core.faults import NoKernel
from ...._operands.containers.arrow import has_numpy_twin, is_arrow
from ...._ops.groups.codes import NO_GROUP, narrowed, recoded
from ...._ops.groups.keys import compacted, factorize
from ..._columns.storage import array_like, categories_at, index_of, labels_of, values_and_mask
from .bins import Bins, without_freq
from .text import of_text


class Options(NamedTuple):
    """Those of pandas' `groupby`."""

    sort: bool = True
    observed: bool = True
    dropna: bool = True


class Level(NamedTuple):
    codes: Array  # for each row, in int32
    labels: Any  # an Index, with one for each group


def is_categorical(values: Any) -> bool:
    return isinstance(getattr(values, "dtype", None), pd.CategoricalDtype)


def level_of(values: Any, options: Options) -> Level:
    """Of a Series, an Index, a MultiIndex of one level, or Bins."""
    if isinstance(values, Bins):
        return Level(*values.level())
    if isinstance(values, pd.MultiIndex):
        return of_index_level(values, options)
    if is_categorical(values):
        codes, labels = of_categories(values.array, options)
    elif is_numbers(values):
        codes, labels = of_numbers(values, options)
    elif text := of_text(values, options.sort):
        codes, labels = labelled(*text, options)
    else:
        codes, labels = values.factorize(sort=options.sort, use_na_sentinel=options.dropna)
        codes = narrowed(codes, len(labels))
    if labels.dtype == object:  # those that were in an Index stay so, unless they are numbers
        narrower = labels.infer_objects()
        if not isinstance(values, pd.Index) or narrower.dtype.kind in "biuf":
            labels = narrower
    labels = labels.view()
    labels.name = values.name
    return Level(codes, labels)


def distinct_values(column: Any, dropna: bool) -> Level:
    """Of a Series, in any order, and with any categories that don't occur. Gaps have no code."""
    is_text = column.dtype.type is str or (
        dropna and column.dtype == object and pd.api.types.infer_dtype(column) == "string"
    )
    if not (is_categorical(column) or is_numbers(column) or is_text):
        raise NoKernel(f"pandas has its own idea which values of {column.dtype} are equal")
    return level_of(column, Options(sort=is_categorical(column), observed=False))


def of_index_level(index: Any, options: Options) -> Level:
    """One row for each code that occurs stands for all the rows."""
    codes, used = compacted(index.codes[0], len(index.levels[0]), options.sort)
    if not (options.dropna and index.levels[0].dtype.kind not in "biu"):  # or gaps make no change
        codes, used = with_gaps(codes, used, options.sort)
    few = index.set_codes([used], verify_integrity=False).get_level_values(0)
    numbers, labels = level_of(without_freq(few), options)
    is_same = np.array_equal(numbers, np.arange(len(used)))
    return Level(codes if is_same else recoded(codes, numbers), labels)


def with_gaps(codes: Array, picks: Array, sort: bool) -> tuple[Array, Array]:
    """The rows with no group get one. It is last if sorted, and its entry in `picks` is -1."""
    if not len(codes) or codes[first := codes.argmin()] != NO_GROUP:
        return codes, picks
    place = len(picks) if sort else int(codes[:first].max(initial=NO_GROUP)) + 1
    numbers = np.delete(np.arange(len(picks) + 1), place)
    return recoded(codes, numbers, place), np.insert(picks, place, NO_GROUP)


def of_categories(values: Any, options: Options) -> Level:
    sort, observed, dropna = options
    every = np.arange(len(values.categories))
    if sort and not observed:
        codes, picks = narrowed(values.codes, len(every)), every
    else:
        codes, picks = compacted(values.codes, len(every), sort)
    if not dropna:
        codes, picks = with_gaps(codes, picks, sort)
    if not (sort or observed):
        picks = np.concatenate([picks, np.setdiff1d(every, picks)])
    return Level(codes, categories_at(picks, values))


def is_numbers(values: Any) -> bool:
    """Or dates. pandas has rules of its own for a regular index, and for NaN beside NA."""
    dtype = values.dtype
    if isinstance(values, pd.Index) and getattr(values, "freq", None) is not None:
        return False
    if isinstance(dtype, np.dtype):
        return dtype.kind in "biumM" or dtype in (np.float32, np.float64)
    if is_arrow(dtype):
        return dtype.kind != "f" and has_numpy_twin(dtype)
    nullable = pd.arrays.IntegerArray, pd.arrays.BooleanArray, pd.arrays.DatetimeArray
    return isinstance(values.array, nullable)


def of_numbers(values: Any, options: Options) -> Level:
    numbers, mask = values_and_mask(labels_of(values))
    if mask is not None and np.count_nonzero(mask):
        numbers = np.ma.MaskedArray(numbers, mask)
    codes, keys = factorize(numbers, options.sort)
    if not isinstance(values.dtype, np.dtype):
        keys = array_like(values.dtype, keys, np.zeros(len(keys), bool))
    return labelled(codes, keys, options)


def labelled(codes: Array, keys: Any, options: Options) -> Level:
    """With a group for the gaps, if that is wanted."""
    labels = index_of(keys)
    if not options.dropna:
        codes, picks = with_gaps(codes, np.arange(len(keys)), options.sort)
        if len(picks) > len(keys):
            labels = pd.Index(labels.array.take(picks, allow_fill=True), labels.dtype)
    return Level(codes, labels)
