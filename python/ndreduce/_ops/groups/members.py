"""The places of each group's members, in order."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ... import _native
from ..._core.domains import Partition
from ..._core.dtypes import Array
from ..arrays import contiguous


def members_of(partition: Partition) -> Any:
    """They are found at the first use, with no lock that a forked child could inherit."""
    if partition.members is None:
        partition.members = _native.find_members(contiguous(partition.codes), partition.size)
    return partition.members


def neighbours(partition: Partition, distance: int) -> Array:
    """For each label, the place of the member that comes so many before it, or else -1."""
    most = len(partition.codes) + 1  # which is as good as any greater distance
    distance = max(-most, min(distance, most))
    return _native.find_neighbours(contiguous(partition.codes), partition.size, distance)


def each_group(partition: Partition) -> Iterator[Array]:
    members = members_of(partition)
    return (members.places[start:stop] for start, stop in pairwise(members.starts))
