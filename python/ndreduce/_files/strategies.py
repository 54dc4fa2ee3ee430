"""The strategy for each step in each domain. It stands in for the walk of _ops/steps.py."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._core.domains import Axes, Domain, Groups, Prefixes
from .._core.dtypes import Array
from .._core.operand import Operand
from .._ops.groups.histograms import Binning
from .._ops.lines.shortlists import Shortlisting
from .._ops.reduce.plans import Reducing
from .._ops.scans.prefixes import Scanning
from .._ops.steps import Step
from .carry import carry
from .lines import walk_lines
from .merge import merge_bins, merge_shortlists, merge_states
from .reader import Reader
from .unread import is_unread

MERGES: dict[tuple[type, type], Callable[..., Sequence[Any]]] = {
    (Reducing, Axes): merge_states,
    (Reducing, Groups): merge_states,
    (Binning, Axes): merge_bins,
    (Shortlisting, Axes): merge_shortlists,
}


def run_in_blocks(
    steps: Sequence[Step], operand: Operand, domain: Domain, out: Array | None
) -> list[Sequence[Any]]:
    """The results of each step. `out` may be used, if it is for a result in each value's place."""
    reader, (step, *others) = Reader(operand, domain), steps
    if not others and (merge := MERGES.get((type(step), type(domain)))):
        return [merge(step, reader, domain)]
    if out is not None and any(
        np.may_share_memory(out, each) for each in operand.arrays() if not is_unread(each)
    ):
        out = None
    if not others and isinstance(step, Scanning) and isinstance(domain, Prefixes):
        return [carry(step, reader, domain, out)]
    return walk_lines(steps, reader, domain, None if others else out)
