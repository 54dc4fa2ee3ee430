"""Which statistics share a state: for describe, streams and fuse."""

from collections.abc import Callable, Collection, Sequence

from ..operand import Signature
from .operation import Part
from .statistics import WEIGHTED

# For a reducer, another whose state has all that its own has.
RICHER = {
    "wrapped_sum": "sum",
    "variance": "shape",
    "min": "argmin",
    "max": "argmax",
    "comoments": "regression",
    "weighted_comoments": "weighted_regression",
}
# Of floats, one reducer does the work of these three in less time.
RANGED, RANGED_PARTS = "ranged_variance", {"variance", "min", "max"}


def serving(reducer: str, present: Collection[str], borrows: Sequence[str] = ()) -> str:
    """The reducer to use in place of one, given those that read the same values anyway."""
    for wanted in (reducer, *borrows):
        for candidate in (RICHER.get(wanted), wanted):
            if candidate is not None and candidate in present:
                return candidate
    return reducer


def shared_reducers(
    parts: Sequence[Part], signature: Signature, projections: Callable[[str], Collection[str]]
) -> list[str]:
    """One for each of some statistics of the same values. Those with a choice follow the rest.

    A row keeps its own reducer if the other has no projection for it.
    """
    weighted = signature.weights is not None
    rows = [row if weighted else row.unweighted or row for row, _ in parts]
    present = {row.reducer for row in rows if not (row.borrows or row.wrapped)}
    present |= {serving(row.reducer, present, row.borrows) for row in rows if row.borrows}
    reducers = [
        serving(row.reducer_for(part.dtype), present, row.borrows)
        for row, part in zip(rows, parts, strict=True)
    ]
    if not weighted and signature.common.kind == "f" and RANGED_PARTS.issubset(reducers):
        reducers = [RANGED if reducer in RANGED_PARTS else reducer for reducer in reducers]
    for i, (row, reducer) in enumerate(zip(rows, reducers, strict=True)):
        running = WEIGHTED.get(reducer, reducer) if weighted and row.weighted else reducer
        if (row.projection or row.name) not in projections(running):
            reducers[i] = row.reducer_for(parts[i].dtype)
    return reducers
