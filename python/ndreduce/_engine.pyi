from collections.abc import Callable, Sequence
from typing import Any

from ._tape import Step
from ._types import Array, DType

BUILD: dict[str, Any]

class Program:
    def __init__(
        self,
        input_dtypes: Sequence[DType],
        steps: Sequence[Step],
        registers: Sequence[int],
        c_order: bool = False,
    ) -> None: ...
    def run(
        self,
        arrays: tuple[Array, ...],
        axis: Any = None,
        keepdims: bool = False,
        ddof: float | list[float] = 0,
        out: tuple[Array | None, ...] | None = None,
        scalars: tuple[Array, ...] = (),
    ) -> tuple[list[Any], bytes, int]: ...
    @property
    def scratch(self) -> int: ...

class DefaultMode:
    def __enter__(self) -> None: ...
    def __exit__(self, *error: object) -> None: ...

class Shortcut:
    def __init__(
        self,
        function: Callable[..., Any],
        keywords: frozenset[str],
        prepare: Callable[[DType], tuple[Program | None, Callable[..., Any] | None]],
        report: Callable[[DType, int], None],
    ) -> None: ...
    def __call__(self, *args: Any, **options: Any) -> Any: ...

def reduced_axes(axes: Any, ndim: int) -> tuple[int, ...]: ...
def give_errors(name: str, faults: int) -> None: ...
def usable_targets() -> tuple[str, ...]: ...
def use_target(name: str) -> None: ...
def field_names(reducer: str) -> tuple[str, ...]: ...
def combine_stored(name: str, first: Array, second: Array, out: Array) -> None: ...
def project_stored(
    name: str, states: Array, detail: tuple[str, int], dtype: DType, ddof: float
) -> tuple[Array, int]: ...
def choose_threads(threads: int) -> None: ...
def limit_default_threads(quota: int) -> None: ...
def after_fork() -> None: ...
def thread_count() -> int: ...

Windows = Sequence[tuple[int, ...]]
Traced = tuple[Program, tuple[int, ...], tuple[Array, ...]]
Options = tuple[str, str, bool, float, int]  # reducer, statistic, skipna, ddof, min_count

def empty_windows(numbers: tuple[int, ...]) -> Array: ...
def slide_windows(
    a: Array, out: Array, windows: Windows, axes: list[int], options: Options, wide: bool
) -> None: ...
def pool_windows(
    a: Array, out: Array, windows: Windows, options: Options, pad: Array | None
) -> None: ...
def fold_windows(
    a: Array, out: Array, windows: Windows, traced: Traced, identity: Array
) -> int: ...
def scatter_windows(
    a: Array,
    source: Array,
    result: Array,
    windows: Windows,
    select: Traced,
    combine: Traced,
    extreme: tuple[str, Array | None] | None,
    adds: bool,
) -> int: ...
