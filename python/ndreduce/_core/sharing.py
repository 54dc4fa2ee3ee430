"""Which statistics share a state: the one rule, for describe, streams and fuse."""

from collections.abc import Collection, Sequence

from .dtypes import DType
from .row import Statistic

# For a reducer, another whose state has all that its own has.
RICHER = {"wrapped_sum": "sum", "variance": "shape", "min": "argmin", "max": "argmax"}


def serving(reducer: str, present: Collection[str], borrows: Sequence[str] = ()) -> str:
    """The reducer to use in place of one, given those that read the same values anyway."""
    for wanted in (reducer, *borrows):
        for candidate in (RICHER.get(wanted), wanted):
            if candidate is not None and candidate in present:
                return candidate
    return reducer


def shared_reducers(rows: Sequence[Statistic], dtype: DType) -> list[str]:
    """One for each of some statistics of the same values. Those with a choice follow the rest."""
    present = {row.reducer for row in rows if not (row.borrows or row.wrapped)}
    present |= {serving(row.reducer, present, row.borrows) for row in rows if row.borrows}
    return [serving(row.reducer_for(row.result(dtype)), present, row.borrows) for row in rows]
