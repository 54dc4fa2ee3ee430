"""The groups of one key or several, from the arguments of `groupby`."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from ..._core.domains import Partition
from ..._core.dtypes import INDEX
from ..._core.lazy import is_lazy
from ..._core.system import check_room
from ..._ops.arrays import taken
from ..._ops.groups.codes import CODE, recoded
from ..._ops.groups.combinations import all_combinations, combinations, product_codes, product_size
from ..._ops.groups.keys import factorize
from ..alignment import Labels, Seen, labels_of, meet
from ..broadcasting import expanded, same_shape
from ..containers.frames import is_encoded
from .bins import as_edges, from_bins
from .labels import as_labels, as_size, from_codes


class Keyed(NamedTuple):
    """Groups, and what they are called. With several keys, `keys` and `unit` are tuples."""

    partition: Partition
    keys: Any  # None if they are the codes. Several broadcast together, to one for each group
    axes: list[Labels]  # what the containers of the labels said of their own axes
    unit: Any


def one_key(labels: Any, size: Any, bins: Any, right: bool) -> Keyed:
    if size is not None and bins is not None:
        raise ValueError("give size or bins, not both")
    if size is None and bins is None and is_encoded(labels):
        return by_own_codes(labels)
    array, unit = as_labels(labels)
    if size is not None:
        return Keyed(from_codes(array, as_size(size)), None, labels_of(labels), None)
    if bins is not None:
        return Keyed(*from_bins(array, as_edges(bins, unit), right), labels_of(labels), unit)
    if is_lazy(array):
        raise TypeError("lazy labels need size or bins, since their keys are not known")
    codes, keys = factorize(array)
    return Keyed(Partition(codes, len(keys)), keys, labels_of(labels), unit)


def by_own_codes(labels: Any) -> Keyed:
    """Only the distinct labels of one of pandas' columns are converted."""
    codes, distinct = labels.factorize()
    numbers, keys = factorize(np.asarray(distinct))
    return Keyed(Partition(recoded(codes, numbers), len(keys)), keys, labels_of(labels), None)


def several_keys(labels: Sequence[Any], size: Any, bins: Any, right: bool) -> Keyed:
    options = [*zip(per_key("size", size, labels), per_key("bins", bins, labels), strict=True)]
    each = [one_key(own, *option, right) for own, option in zip(labels, options, strict=True)]
    codes, sizes = [x.partition.codes for x in each], [x.partition.size for x in each]
    if not all(same_shape(own, codes[0]) for own in codes):
        shapes = " and ".join(str(own.shape) for own in codes)
        raise ValueError(f"the labels of all keys must have one shape, not {shapes}")
    unseen: Seen = {}
    seen = reduce(meet, (x.axes for x in each), unseen)
    axes, units = [seen[place] for place in sorted(seen)], tuple(x.unit for x in each)
    if all(size is not None or bins is not None for size, bins in options):
        partition = product_of(codes, sizes)
        check_room(sum(sizes) * INDEX.itemsize)
        keys = (np.arange(x.partition.size) if x.keys is None else x.keys for x in each)
        return Keyed(partition, np.meshgrid(*keys, indexing="ij", sparse=True), axes, units)
    if any(map(is_lazy, codes)):
        raise TypeError("with lazy labels every key needs size or bins, or the groups are unknown")
    partition, picks = combinations(codes, sizes)
    keys = (
        own if x.keys is None else taken(x.keys, own) for x, own in zip(each, picks, strict=True)
    )
    return Keyed(partition, tuple(keys), axes, units)


def per_key(name: str, option: Any, labels: Sequence[Any]) -> Sequence[Any]:
    if option is None:
        return [None] * len(labels)
    if not isinstance(option, tuple):
        raise TypeError(
            f"with several keys, {name} must be a tuple, with None where a key has none"
        )
    if len(option) != len(labels):
        raise ValueError(f"{name} has {len(option)} entries, for {len(labels)} keys")
    return option


def product_of(codes: Sequence[Any], sizes: Sequence[int]) -> Partition:
    """All the combinations of some codes, of which any may be lazy."""
    if not any(map(is_lazy, codes)):
        return all_combinations(codes, sizes)
    size = product_size(sizes)
    first, *rest = (expanded(own, own.shape, codes) for own in codes)
    meta = np.zeros((0,) * first.ndim, CODE)
    return Partition(first.map_blocks(partial(product_codes, sizes), *rest, meta=meta), size)
