from collections.abc import Callable, Sequence
from typing import Any

from .._core.dtypes import Array, DType
from .._core.line import LineKernel
from .._core.tape import Instruction, Project, Reduce

BUILD: dict[str, Any]

class Program: ...

def compile_tape(
    input_dtypes: Sequence[DType],
    instructions: Sequence[Instruction],
    registers: Sequence[int],
    c_order: bool = False,
) -> Program: ...
def sweep(
    program: Program,
    arrays: tuple[Array, ...],
    axis: Any,
    keepdims: bool,
    parameter: float | list[float],
    out: tuple[Array | None, ...] | None,
    scalars: tuple[Array, ...],
) -> tuple[list[Any], bytes, int]: ...
def launch_sweep(
    program: Program,
    arrays: tuple[Array, ...],
    axis: Any,
    keepdims: bool,
    parameter: float,
    out: Array | None,
    conclude: Callable[[list[Any], int], Sequence[Any]],
) -> Sequence[Any]: ...
def tile_bytes(program: Program) -> int: ...

class DefaultMode:
    def __enter__(self) -> None: ...
    def __exit__(self, *error: object) -> None: ...

class Prepared:
    def __init__(self, function: Callable[..., Any], constants: tuple[type, ...]) -> None: ...
    def __call__(self, *args: Any, **options: Any) -> Any: ...

def forget_calls() -> None: ...
def refuse_preparing() -> None: ...
def decide(question: Callable[[Any], bool], values: Any) -> bool: ...
def pick(outputs: Any, index: Any) -> Any: ...
def reduced_axes(axes: Any, ndim: int) -> tuple[int, ...]: ...
def give_errors(name: str, faults: int) -> int: ...
def usable_targets() -> tuple[str, ...]: ...
def use_target(name: str) -> None: ...
def fields(reducer: str) -> dict[str, str]: ...
def projections(reducer: str) -> tuple[str, ...]: ...
def combine_stored(reducer: str, first: Array, second: Array, out: Array) -> None: ...
def project_stored(
    reduce: Reduce, states: Array, project: Project, dtype: DType, parameter: float
) -> tuple[Array, int]: ...
def choose_threads(threads: int) -> None: ...
def limit_default_threads(quota: int, stack: int = 0) -> None: ...
def before_fork() -> None: ...
def after_fork() -> None: ...
def thread_count() -> int: ...

Windows = Sequence[tuple[int, ...]]
Traced = tuple[Program, tuple[int, ...], tuple[Array, ...]]

def empty_windows(numbers: tuple[int, ...]) -> Array: ...
def slide_windows(
    program: Program,
    arrays: tuple[Array, ...],
    out: Array,
    windows: Windows,
    axes: list[int],
    parameter: float,
    min_count: int,
    initial: Array | None = None,
) -> None: ...
def run_stencil(
    arrays: tuple[Array, ...],
    out: Array,
    windows: Windows,
    modes: Sequence[int],
    constant: Array | None,
    stencil: Any,
    box: Sequence[int],
    passes: tuple[Any, ...],
) -> None: ...
def pool_windows(
    program: Program,
    arrays: tuple[Array, ...],
    out: Array,
    windows: Windows,
    parameter: float,
    pad: Array | None,
    initial: Array | None = None,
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
    extreme: tuple[Program, Array | None] | None,
    adds: bool,
) -> int: ...
def count_by_piles(
    program: Program,
    arrays: tuple[Array, ...],
    kernel: LineKernel,
    places: Array | None,
    out: Array,
) -> None: ...
def reduce_lines(
    program: Program, arrays: tuple[Array, ...], kept: int, kernel: LineKernel, out: Array
) -> int: ...
def place_lines(
    program: Program,
    arrays: tuple[Array, ...],
    kernel: LineKernel,
    places: Array | None,
    starts: Array,
    out: Array,
) -> int: ...
def place_by_piles(
    program: Program,
    arrays: tuple[Array, ...],
    kernel: LineKernel,
    places: Array | None,
    out: Array,
) -> None: ...
def mark_lines(
    program: Program,
    arrays: tuple[Array, ...],
    kept: int,
    kernel: LineKernel,
    out: Array | None,
    marks: Array,
    copy: Array | None,
) -> int: ...
def slide_order(
    program: Program,
    arrays: tuple[Array, ...],
    kernel: LineKernel,
    out: Array,
    window: int,
    low: int,
    min_count: int,
) -> None: ...
def sift(
    program: Program, arrays: tuple[Array, ...], focus: Any, brackets: list[tuple[Any, Any, int]]
) -> tuple[int, int, list[tuple[list[int], Array | None]]]: ...
def select(keys: Array, ranks: list[int]) -> list[Any]: ...
def count_digits(
    program: Program,
    arrays: tuple[Array, ...],
    focus: Any,
    prefixes: list[int],
    shift: int,
    bits: int,
) -> tuple[int, int, Array]: ...
def from_digits(dtype: DType, digits: int) -> Any: ...
def add_powers(
    program: Program, arrays: tuple[Array, ...], focus: Any, pivot: float, scale: float
) -> tuple[int, int, Array]: ...
def positions(kernel: LineKernel, count: int) -> list[tuple[int, int, float]]: ...
def resume_line(
    kernel: LineKernel, dtype: DType, found: list[float], out: Array
) -> tuple[int, Any, Any, float, float] | None: ...
def deal_times(times: Array, codes: Array, starts: Array) -> Array: ...
def find_disorder(times: Array, starts: Array, gap: int | None) -> tuple[int, bool] | None: ...
def find_sides(
    times: Array | None, starts: Array, offset: float, inclusive: bool, is_after: bool
) -> Array: ...
def roll_order(
    program: Program,
    arrays: tuple[Array, ...],
    kernel: LineKernel,
    bounds: Any,
    out: tuple[Array, ...],
    min_count: int,
) -> None: ...
def roll_reducers(
    program: Program,
    arrays: tuple[Array, ...],
    bounds: Any,
    out: tuple[Array, ...],
    locating: tuple[bool, ...],
    parameter: float,
    min_count: int,
) -> None: ...
def scan_fields(name: str) -> int: ...
def scan_series(
    program: Program,
    arrays: tuple[Array, ...],
    kept: int,
    how: Any,
    absent: Array,
    out: Array,
    carries: Array | None,
    resumes: bool,
) -> None: ...
def bridge_gaps(
    program: Program,
    arrays: tuple[Array, ...],
    kept: int,
    how: Any,
    absent: Array,
    out: Array,
    x: Array | None,
) -> int: ...
def scan_groups(
    program: Program,
    arrays: tuple[Array, ...],
    kept: int,
    how: Any,
    absent: Array,
    out: Array,
    codes: Array,
    size: int,
    carries: Array | None,
    keeps: bool,
) -> Array | None: ...
def mix_codes(codes: tuple[Array, ...], sizes: tuple[int, ...]) -> Array: ...
def look_up(codes: Array, table: Array) -> Array: ...
def number_range(labels: Array, low: int, span: int, sort: bool) -> tuple[Array, Array]: ...
def number_runs(labels: Array) -> tuple[Array, Array] | None: ...
def number_labels(labels: Array) -> tuple[Array, Array]: ...
def number_text(offsets: Array, data: Array) -> tuple[Array, Array]: ...
def spread_groups(results: Array, codes: Array, gap: Any) -> Array: ...
def find_neighbours(codes: Array, size: int, distance: int) -> Array: ...
def fill_constants(values: Array, constants: Array) -> Array: ...

class _Membership:
    places: Array
    starts: Array

def find_members(codes: Array, size: int) -> _Membership: ...
def reduce_group_lines(
    program: Program,
    arrays: tuple[Array, ...],
    kept: int,
    kernel: Any,
    membership: _Membership,
    longest: int,
    out: Array,
) -> int: ...
def sweep_groups(
    program: Program,
    arrays: tuple[Array, ...],
    kept: int,
    codes: Array,
    size: int,
    parameter: float,
    out: tuple[Array, ...],
    pads: bool,
) -> int: ...
def count_bins(
    program: Program,
    arrays: tuple[Array, ...],
    kept: int,
    edges: Array,
    out: Array,
    second_edges: Array | None = None,
) -> None: ...
def find_bins(values: Array, edges: Array, right: bool) -> Array: ...
