"""The one way to a statistic of each group, whether the values and codes are here or in Dask."""

from collections.abc import Sequence
from typing import Any

from .._core.dtypes import Array, DType
from .._core.order import LineKernel
from .float_mode import in_default_mode
from .group_ordering import answer_groups
from .grouping import run_groups
from .groups import Groups
from .lazy import is_lazy
from .plans import Conclusion, Plan
from .slices import Sliced


@in_default_mode
def evaluate_groups(
    plan: Plan, arrays: tuple[Any, ...], groups: Groups, parameter: float, conclude: Conclusion
) -> Sequence[Any]:
    if any(map(is_lazy, (*arrays, groups.partition.codes))):
        from .dask_grouping import reduce_groups

        return reduce_groups(plan, arrays, groups, parameter, conclude)
    return conclude(*run_groups(plan, arrays, groups, parameter))


def evaluate_group_order(
    question: LineKernel, sliced: Sliced, groups: Groups, dtype: DType
) -> Array:
    """The result has a first axis for the answers."""
    if any(map(is_lazy, (*sliced, groups.partition.codes))):
        from .dask_grouping import answer_groups_lazily

        return answer_groups_lazily(question, sliced, groups, dtype)
    return answer_groups(question, sliced, groups, dtype)
