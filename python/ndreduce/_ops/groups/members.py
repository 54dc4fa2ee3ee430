"""The places of each group's members, in order."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ... import _native
from ..._core.domains import Partition
from ..._core.dtypes import Array
from .codes import contiguous


def members_of(partition: Partition) -> Any:
    """They are found at the first use, with no lock that a forked child could inherit."""
    if partition.members is None:
        partition.members = _native.find_members(contiguous(partition.codes), partition.size)
    return partition.members


def each_group(partition: Partition) -> Iterator[Array]:
    members = members_of(partition)
    return (members.places[start:stop] for start, stop in pairwise(members.starts))
