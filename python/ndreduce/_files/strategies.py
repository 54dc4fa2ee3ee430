"""The strategy for each step in each domain. It stands in for the walk of _ops/steps.py."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._core.domains import Boxes, Domain, Prefixes, Window
from .._core.dtypes import Array
from .._core.operand import Operand
from .._ops.reduce.blocks import Block
from .._ops.scans.prefixes import Scanning
from .._ops.steps import WALKS, Step
from .carry import carry
from .faults import Faults
from .merge import MERGES, state_bytes
from .reader import Reader
from .results import collected, layout_of
from .unread import is_unread


def run_in_blocks(
    steps: Sequence[Step], operand: Operand, domain: Domain, out: Array | None
) -> list[Sequence[Any]]:
    """The results of each step, from one read. `out` may be used for a scan or for boxes."""
    reader, (step, *others) = Reader(operand, domain), steps
    if others or not isinstance(domain, Prefixes | Boxes) or is_among(out, operand):
        out = None
    if not others and isinstance(step, Scanning) and isinstance(domain, Prefixes):
        return [carry(step, reader, domain, out)]
    faults = [*map(Faults, steps)]
    found = in_blocks([each.quiet_step() for each in faults], reader, domain)
    results = collected(found, reader.shape, layout_of(step, reader, domain), out)
    return [each.concluded(own) for each, own in zip(faults, results, strict=True)]


def in_blocks(
    steps: Sequence[Step], reader: Reader, domain: Domain
) -> Iterator[tuple[Block, list[Sequence[Any]]]]:
    """Blocks that are whole along the domain's axes, each with the results of every step."""
    step, *others = steps
    merge = None if others else MERGES.get((type(step), type(domain)))
    if merge and reader.gains_by_merging(size := state_bytes(step, reader, domain)):
        for column, blocks in reader.columns(size):
            yield column, [merge(step, reader, blocks, domain)]
        return
    for block, operand in reader.lines():
        own = domain_in_block(domain, operand)
        yield block, [WALKS[type(step), type(domain)](step, operand, own) for step in steps]


def domain_in_block(domain: Domain, operand: Operand) -> Domain:
    """To the operand of a block. Only boxes know the lengths of the kept axes."""
    if not isinstance(domain, Boxes):
        return domain
    pairs = zip(domain.windows, operand.values.shape, strict=True)
    return domain._replace(windows=tuple(x if x.moves else Window.none(n) for x, n in pairs))


def is_among(out: Array | None, operand: Operand) -> bool:
    here = (each for each in operand.arrays() if not is_unread(each))
    return out is not None and any(np.may_share_memory(out, each) for each in here)
