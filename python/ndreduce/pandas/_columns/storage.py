"""The arrays in which pandas holds columns. Only this file looks behind a Series or a DataFrame.

The public ways to a column take longer than most kernels do on a short one, and the public ways to
join columns copy them.
"""

import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas._libs.internals import BlockPlacement
from pandas.core.dtypes.concat import concat_compat
from pandas.core.internals.blocks import ensure_block_shape, new_block_2d
from pandas.core.internals.managers import BlockManager, SingleBlockManager

from ..._core.dtypes import Array
from ..._operands.containers.arrow import has_numpy_twin, is_arrow, values_and_nulls
from ..._operands.containers.frames import column_like, column_values
from ..._ops.groups.spreading import gathered
from .._version import IS_PANDAS_2

Data: TypeAlias = Any  # a Series or a DataFrame
Held: TypeAlias = Any  # an array of NumPy's or of pandas': one column, or 2-D with a row for each
Placed: TypeAlias = tuple[Array, Held]  # with the places of its columns among all

MASKED = pd.arrays.FloatingArray, pd.arrays.IntegerArray, pd.arrays.BooleanArray
DATED = pd.arrays.DatetimeArray, pd.arrays.TimedeltaArray
NULLABLE = *MASKED, pd.arrays.ArrowExtensionArray
INDEXED = "?fdO" + np.typecodes["AllInteger"]
FUTURE = pd._config.config._global_config["future"]
FIRST = np.broadcast_to(np.intp(0), 1)


def held(data: Data) -> list[Placed]:
    """They are the user's own, and so must be neither changed nor put into a result."""
    if data.ndim == 1:
        return [(FIRST, array_of(data))]
    return [(block.mgr_locs.as_array, block.values) for block in data._mgr.blocks]


def array_of(series: Data) -> Held:
    return series._mgr.blocks[0].values


def labels_of(key: Any) -> Held:
    """Those in a Series or an Index."""
    return key._values


def dtypes_of(data: Data) -> list[Any]:
    return [data.dtype] if data.ndim == 1 else data._mgr.get_dtypes().tolist()


def distinct_dtypes(data: Data) -> set[Any]:
    return {block.dtype for block in data._mgr.blocks}


def values_and_mask(array: Held) -> tuple[Array, Array | None]:
    """Of numbers or dates, in the array's own shape. The mask, of pd.NA, may hide anything."""
    if type(array) is np.ndarray:
        return array, None
    if isinstance(array, MASKED):
        return array._data, array._mask
    if isinstance(array, DATED):
        return array._ndarray, None
    if is_arrow(array.dtype) and has_numpy_twin(array.dtype):
        return values_and_nulls(array, array.dtype.numpy_dtype)
    values = column_values(array)
    mask: Any = np.ma.getmask(values)
    return np.asarray(values), None if mask is np.ma.nomask else mask


def lacks_gaps(array: Held) -> bool:
    """Whether that shows without a look at the values."""
    if type(array) is np.ndarray:
        return array.dtype.kind in "biu"
    if isinstance(array, MASKED):
        return not np.count_nonzero(array._mask)
    return is_arrow(array.dtype) and not array._pa_array.null_count


def array_like(dtype: Any, values: Array, missing: Array) -> Held:
    """As `column_like`. Arrow is given numbers as buffers, since it is slow to read a mask."""
    if not (is_arrow(dtype) and values.dtype.kind in "iuf"):
        return column_like(dtype, values, missing)
    pyarrow, nulls = sys.modules["pyarrow"], np.count_nonzero(missing)
    valid = pyarrow.py_buffer(~np.packbits(missing, bitorder="little")) if nulls else None
    kind, buffers = pyarrow.from_numpy_dtype(values.dtype), [valid, pyarrow.py_buffer(values)]
    return pd.arrays.ArrowExtensionArray(
        pyarrow.Array.from_buffers(kind, len(values), buffers, nulls)
    )


def end_to_end(arrays: Sequence[Held]) -> Held:
    """Some that have one dtype, as one."""
    if len(arrays) == 1:
        return arrays[0]
    if isinstance(arrays[0], np.ndarray):
        return np.concatenate(arrays)
    return arrays[0]._concat_same_type(arrays)


def in_common_dtype(arrays: Sequence[Held]) -> Held:
    """Some of one axis, end to end, as `concat` would join their Series."""
    return concat_compat(arrays)


def rows_at(data: Data, places: Array, index: Any, has_gaps: bool = False) -> Data:
    """As `take`, for int32 places and with another index. With gaps, a place of -1 is one."""
    arrays = [(own.copy(), taken(array, places, has_gaps)) for own, array in held(data)]
    if data.ndim == 1:
        return series_of(arrays[0][1], index, data.name)
    return frame_of(arrays, index, data.columns.view())


def taken(array: Held, places: Array, has_gaps: bool) -> Held:
    """Some rows of its columns."""
    axis, kind = array.ndim - 1, array.dtype.kind
    if isinstance(array, MASKED) or (
        is_arrow(array.dtype) and kind in "iuf" and has_numpy_twin(array.dtype)
    ):
        values, mask = values_and_mask(array)
        missing = places < 0 if mask is None else gathered(mask, places, 0, True)
        return array_like(array.dtype, gathered(values, places, 0), missing)
    if not isinstance(array, np.ndarray):
        return array.take(places, allow_fill=has_gaps, **{"axis": axis} if axis else {})
    if kind not in "iuf":
        return pd.api.extensions.take(array, places, axis, has_gaps, fill_value=np.nan)
    array = array.astype(np.float64) if has_gaps and kind != "f" else array
    gap = np.nan if has_gaps else 0
    if axis and array.strides[0] < array.strides[1]:  # the values of a row lie together
        return gathered(array.T, places, 0, gap).T
    return gathered(array, places, axis, gap)


def index_of(values: Any) -> Any:
    """Around the values themselves, in their own dtype."""
    is_numpy = type(values) is np.ndarray
    if values.dtype.char in INDEXED if is_numpy else isinstance(values, NULLABLE):
        return pd.Index._simple_new(values)
    if is_numpy and values.dtype.kind == "M":
        dates = pd.arrays.DatetimeArray._simple_new(values, dtype=values.dtype)
        return pd.DatetimeIndex._simple_new(dates)
    return pd.Index(values, values.dtype, copy=False, tupleize_cols=False)


def categories_at(picks: Array, like: Any) -> Any:
    """An Index of the categories with these codes, in the dtype of a Categorical."""
    return pd.CategoricalIndex._simple_new(like._from_backing_data(picks.astype(like.codes.dtype)))


def snapshot(data: Data) -> Data:
    """With the columns that they have now. In pandas 2, even a shallow copy makes a frame forget
    which Series are its own columns."""
    blocks = [block.copy(deep=False) for block in data._mgr.blocks]
    return around(blocks, data).__finalize__(data)


def gives_python_scalars() -> bool:
    """An option of pandas 3.1, which takes several microseconds to read in the public way."""
    return bool(FUTURE.get("python_scalars"))


def series_of(array: Held, index: Any, name: Any) -> Data:
    """Around the array itself."""
    return named_series(SingleBlockManager.from_array(array, index), name)


def frame_of(arrays: Sequence[Placed], index: Any, columns: Any) -> Data:
    """Around the arrays themselves."""
    return frame_around([x for placed in arrays for x in blocks_of(*placed)], index, columns)


def with_columns(frame: Data, arrays: Sequence[Placed]) -> Data:
    """A new frame, in which these take the place of some of its whole arrays.

    One of them may be a frame. The other columns are shared, if pandas copies them on writing.
    """
    blocks = [block for placed in arrays for block in blocks_of(*placed)]
    replaced = {place for places, _ in arrays for place in places.tolist()}
    kept = (block for block in frame._mgr.blocks if block.mgr_locs.as_array[0] not in replaced)
    return around([*blocks, *(block.copy(deep=IS_PANDAS_2) for block in kept)], frame)


def columns_at(frame: Data, places: Array) -> Data:
    """A view of some of its whole arrays. The places ascend."""
    chosen = {*places.tolist()}
    blocks = [x.copy(deep=False) for x in frame._mgr.blocks if x.mgr_locs.as_array[0] in chosen]
    for block in blocks:
        block.mgr_locs = BlockPlacement(places.searchsorted(block.mgr_locs.as_array))
    return frame_around(blocks, frame.index, pd.RangeIndex(len(places)))


def blocks_of(places: Array, array: Held) -> list[Any]:
    """pandas' own records of columns. Those of a frame still know with whom they share values."""
    if not isinstance(array, pd.DataFrame):
        return [new_block_2d(ensure_block_shape(array, 2), BlockPlacement(places))]
    blocks = [block.copy(deep=IS_PANDAS_2) for block in array._mgr.blocks]
    for block in blocks:
        block.mgr_locs = BlockPlacement(places[block.mgr_locs.as_array])
    return blocks


def around(blocks: Sequence[Any], like: Data) -> Data:
    """With views of its labels, which keep a later renaming apart."""
    if like.ndim == 1:
        return named_series(SingleBlockManager(blocks[0], like.index.view()), like.name)
    return frame_around(blocks, like.index.view(), like.columns.view())


def named_series(manager: Any, name: Any) -> Data:
    series = pd.Series._from_mgr(manager, manager.axes)
    object.__setattr__(series, "_name", name)
    return series


def frame_around(blocks: Sequence[Any], index: Any, columns: Any) -> Data:
    manager = BlockManager((*blocks,), [columns, index], verify_integrity=False)
    return pd.DataFrame._from_mgr(manager, manager.axes)
