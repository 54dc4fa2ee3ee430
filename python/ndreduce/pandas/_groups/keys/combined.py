"""The groups of several keys, and their MultiIndex."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...._core.dtypes import INDEX, Array
from ...._core.system import check_room
from ...._ops.groups.codes import recoded
from ...._ops.groups.combinations import all_combinations, combinations
from ...._ops.groups.keys import compacted
from .levels import Level, Options, is_categorical


def combined(levels: Sequence[Level], options: Options) -> Level:
    """Without `observed`, each combination of the other keys that occurs meets every category."""
    is_whole = [is_categorical(x.labels) and not options.observed for x in levels]
    if not any(is_whole):
        codes, picks = occurring(levels, options.sort)
        return Level(codes, multi_index([x.labels for x in levels], picks))
    if all(is_whole):
        codes, picks = crossed([x.codes for x in levels], [len(x.labels) for x in levels])
    else:
        codes, picks = partly_crossed(levels, is_whole, options.sort)
    # Here pandas gives a gap the code -1, and puts the categories of a level in their own order.
    tidy = [
        pd.MultiIndex.from_arrays([x.labels])
        if whole
        else pd.MultiIndex([x.labels], [np.arange(len(x.labels))], names=[x.labels.name])
        for x, whole in zip(levels, is_whole, strict=True)
    ]
    picks = [x.codes[0][own] for x, own in zip(tidy, picks, strict=True)]
    return Level(codes, multi_index([x.levels[0] for x in tidy], picks))


def multi_index(levels: Sequence[Any], codes: Sequence[Array]) -> Any:
    return pd.MultiIndex(levels, codes, names=[x.name for x in levels], verify_integrity=False)


def occurring(levels: Sequence[Level], sort: bool) -> tuple[Array, list[Array]]:
    """The code of each row, and for each key its code in each group."""
    found, picks = combinations([x.codes for x in levels], [len(x.labels) for x in levels], sort)
    return found.codes, picks


def crossed(codes: Sequence[Array], sizes: Sequence[int]) -> tuple[Array, list[Array]]:
    """As `occurring`, for all the combinations."""
    check_room(math.prod(sizes) * (len(sizes) + 1) * INDEX.itemsize)
    return all_combinations(codes, sizes).codes, [*np.indices(sizes).reshape(len(sizes), -1)]


def partly_crossed(
    levels: Sequence[Level], is_whole: Sequence[bool], sort: bool
) -> tuple[Array, list[Array]]:
    whole = [x for x, flag in zip(levels, is_whole, strict=True) if flag]
    others = [x for x, flag in zip(levels, is_whole, strict=True) if not flag]
    codes, seen = occurring(others, sort)
    codes, (outer, *inner) = crossed(
        [codes, *(x.codes for x in whole)], [len(seen[0]), *(len(x.labels) for x in whole)]
    )
    picks = [inner.pop(0) if flag else seen.pop(0)[outer] for flag in is_whole]
    if sort:
        ranks, picks = combinations(picks, [len(x.labels) for x in levels])
        return recoded(codes, ranks.codes), picks
    codes, first = compacted(codes, len(outer), sort=False)
    order = np.concatenate([first, np.delete(np.arange(len(outer)), first)])
    return codes, [own[order] for own in picks]
