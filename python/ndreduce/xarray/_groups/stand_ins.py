"""groupby, groupby_bins and resample, and what they give."""

import copy
import operator
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from operator import methodcaller
from typing import Any

import xarray as xr
from xarray.groupers import BinGrouper, Resampler, TimeResampler, UniqueGrouper
from xarray.typing import DataArrayGroupBy

from ..._accessor.methods import stands_in_for
from ..._accessor.refusals import refuse
from ..._accessor.stand_in import forward
from ..._compat.fallback import fall_back
from ..._core.faults import NoKernel
from .._describe import Describing
from .._jobs import Labelled, Opened
from .._manual import GLOSSARY, MANUAL
from .._pairs import regression
from .._variables import Data, Dims, as_mapping, only_item, shared, without
from .arithmetic import OPERATORS, Operator, for_each_label
from .combinations import Keys
from .cumulative import RUNNING
from .domain import InGroups
from .keys import FREQUENCY, as_labels, key_of
from .labelling import uses_flox
from .methods import METHODS, WEIGHTED
from .snapshots import Opener, snapshot, with_labels

FLOX_HINTS = {
    "method": (None, "map-reduce", "blockwise", "cohorts"),
    "engine": (None, "flox", "numpy", "numba", "numbagg"),
}


@stands_in_for(DataArrayGroupBy, METHODS | RUNNING, MANUAL.after('.groupby("time.month")'))
class Groups(Opened, Describing):
    """What ``.nr.groupby``, ``.nr.groupby_bins`` and ``.nr.resample`` give.

    It has all that xarray's groups have. Where xarray would use flox, the keywords `method` and
    `engine` only choose how that works, so the kernels ignore them.

    Examples
    --------
    >>> data = xr.DataArray([1.0, 5.0, 2.0], {"key": ("time", ["b", "a", "b"])}, "time")
    >>> data.nr.groupby("key").mean().values
    array([5. , 1.5])
    """

    def __init__(self, data: Data, keys: Keys, *, opener: Opener) -> None:
        if taken := shared(keys.names, without(data.dims, keys.dims)):
            raise NoKernel(f"{taken[0]} is another dimension")
        if len(set(keys.names)) < len(keys.names):
            raise NoKernel("two keys have one name")
        if keys.keep_sizes and not keys.resampled:
            raise NoKernel("each label of the dimensions is a group of its own")
        stacked = len(keys.dims) > 1 and not uses_flox()  # xarray's then sees no new variables
        super().__init__(data.copy(deep=False) if stacked else data, keys, opener=opener)

    def _is_hint(self, keyword: str, value: Any) -> bool:
        is_word = value is None or isinstance(value, str)
        return uses_flox() and is_word and value in FLOX_HINTS.get(keyword, ())

    def _domain(self, dim: Dims) -> InGroups:
        return InGroups(self._data, self._settings[0], dim)

    @GLOSSARY
    def regression(
        self,
        dim: Dims = None,
        x: xr.DataArray | Hashable | None = None,
        weights: xr.DataArray | None = None,
    ) -> xr.Dataset:
        """The least-squares line of the data on `x` in each group. NaN is left out.

        Returns
        -------
        Dataset
            It has the variables slope, intercept, rvalue, stderr and count, for each group. For a
            Dataset, they are named "variable_statistic".

        Examples
        --------
        >>> coords = {"day": [1, 3, 5, 7], "key": ("day", [*"aabb"])}
        >>> data = xr.DataArray([0, 4, 5, 3], coords, "day")
        >>> data.nr.groupby("key").regression()["slope"].values
        array([ 2., -1.])
        """
        return regression(self._data, self._domain(dim), x, weights)

    @GLOSSARY
    def weighted(self, weights: xr.DataArray) -> "WeightedGroups":
        """The same groups, with a weight for each value. xarray has no such method.

        Returns
        -------
        WeightedGroups
            Its methods give the weighted statistics of each group.

        Examples
        --------
        >>> data = xr.DataArray([1.0, 5.0, 2.0], {"key": ("time", [*"aab"])}, "time")
        >>> data.nr.groupby("key").weighted(xr.DataArray([3, 1, 2], dims="time")).mean().values
        array([2., 2.])
        """
        checked = self._data.weighted(weights).weights  # lazily, if need be
        return WeightedGroups(self._data, *self._settings, checked)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """In `data - groups`, xarray asks isinstance before it lets the groups answer."""
        return type(self._host)


def operation(name: str, function: Operator) -> Callable[[Groups, Any], Any]:
    def operate(groups: Groups, other: Any) -> Any:
        try:
            partner = for_each_label(other, groups._data, *groups._settings)
        except NoKernel as refusal:
            reason = str(refusal)
        else:
            return function(groups._data, partner)
        return fall_back(name, "xarray", reason, lambda: function(groups._host, other))

    return operate


forward(Groups, iter=iter, len=len, getitem=operator.getitem)
for _name, _function in OPERATORS.items():
    setattr(Groups, f"__{_name}__", operation(_name, _function))


@stands_in_for(object, WEIGHTED, MANUAL)
class WeightedGroups(Labelled):
    """What `weighted` gives after groups. xarray has nothing like it.

    Examples
    --------
    >>> data = xr.DataArray([1.0, 5.0, 2.0], {"key": ("time", [*"aab"])}, "time")
    >>> data.nr.groupby("key").weighted(xr.DataArray([3, 1, 2], dims="time")).sum().values
    array([8., 4.])
    """

    def __getattr__(self, name: str) -> Any:
        if name == "_host":
            return None
        raise AttributeError(f"weighted groups have no attribute {name!r}")


def groupby(data: Data, /, group: Any, restore_coord_dims: bool, **groupers: Any) -> Groups:
    opener = partial(methodcaller, "groupby", restore_coord_dims=restore_coord_dims)
    if group is None or isinstance(group, Mapping):
        given = copy.deepcopy(dict(as_mapping(group, groupers)))
        return by_names(data, given, opener(given))
    refuse(groupers)
    groups = group if isinstance(group, list | tuple) else [group]
    if not isinstance(group, str | list | tuple | xr.DataArray):
        raise NoKernel("the groups are not those of variables")
    if len(groups) == 1:
        labels = as_labels(data, groups[0])
        keys = Keys([key_of(labels, UniqueGrouper())])
        return Groups(data, keys, opener=opener(snapshot(labels)))
    if not all(isinstance(each, Hashable) for each in groups):
        raise NoKernel("several keys must be names")
    return by_names(data, dict.fromkeys(groups, UniqueGrouper()), opener(list(groups)))


def by_names(data: Data, groupers: Mapping[Hashable, Any], opener: Opener) -> Groups:
    if not groupers:
        raise NoKernel("there are no keys")
    each = []
    for name, grouper in groupers.items():
        key = key_of(as_labels(data, name), grouper)
        unlabelled = name in data.dims and name not in data.xindexes and key.name == name
        each.append(key._replace(attrs=None) if unlabelled and key.complete else key)
    return Groups(data, Keys(each), opener=with_labels(opener, data, list(groupers)))


def groupby_bins(
    data: Data,
    /,
    group: Any,
    bins: Any,
    right: bool,
    labels: Any,
    precision: int,
    include_lowest: bool,
) -> Groups:
    options = {"bins": bins, "right": right, "labels": labels}
    options = copy.deepcopy(options | {"precision": precision, "include_lowest": include_lowest})
    grouper, values = BinGrouper(**options), as_labels(data, group)
    opener = methodcaller("groupby_bins", snapshot(values), **options)
    return Groups(data, Keys([key_of(values, grouper)]), opener=opener)


def resample(
    data: Data,
    /,
    indexer: Any,
    skipna: bool | None,
    closed: str | None,
    label: str | None,
    offset: Any,
    origin: Any,
    restore_coord_dims: bool | None,
    **indexer_kwargs: Any,
) -> Groups:
    dim, rule = only_item(indexer, indexer_kwargs)
    if dim not in data.dims:
        raise NoKernel(f"{dim} is not a dimension")
    if not isinstance(rule, Resampler | FREQUENCY):
        raise NoKernel(f"{type(rule).__name__} is not a frequency")
    edges = {"closed": closed, "label": label, "offset": offset, "origin": origin}
    grouper = rule if isinstance(rule, Resampler) else TimeResampler(rule, **edges)
    keys = Keys([key_of(as_labels(data, dim), grouper)._replace(name=dim)], resampled=True)
    others = {"skipna": skipna, "restore_coord_dims": restore_coord_dims}
    opener = methodcaller("resample", {dim: rule}, **edges, **others)
    return Groups(data, keys, opener=with_labels(opener, data, [dim]))
