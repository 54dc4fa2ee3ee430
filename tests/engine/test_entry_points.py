"""No compiled function trusts a count, an axis, a shape or a tape that Python gives it."""

import numpy as np
import pytest
from support.processes import run_python

from ndreduce import _native
from ndreduce._compat.reductions.plans import plan_statistic
from ndreduce._core.domains import Bounds, Window
from ndreduce._core.dtypes import BOOL, FLOAT64
from ndreduce._core.line import (
    DEVIATION,
    LINEAR,
    MEDIAN,
    RANK,
    LineKernel,
    Method,
    census,
    clipping,
    quantiles,
    ranks,
)
from ndreduce._core.operand import Operand, Signature
from ndreduce._core.table.row import Target
from ndreduce._core.table.statistics import CLIPPING, STATISTICS
from ndreduce._core.tape import Instruction, Project, Reduce
from ndreduce._fuse.functions import trace_function
from ndreduce._ops.loading import loader
from ndreduce._ops.scans.prefixes import Scanning
from ndreduce._ops.windows.folds import compile_fold
from ndreduce._ops.windows.reducers import plan_window
from ndreduce._ops.windows.stencils.plans import Form, Pass, Stencil

X, FLOAT32 = np.ones((4, 5)), np.dtype("f4")
SUM, TOTAL = Reduce("sum", False, None), Project("sum", 0)
LOAD = Instruction("load", (), FLOAT64, 0)
REDUCE = Instruction("reduce", (0,), FLOAT64, SUM)
PROJECT = Instruction("project", (1,), FLOAT64, TOTAL)
ADD = compile_fold(trace_function("op", np.add, FLOAT64)[0])
GREATER = compile_fold(trace_function("op", np.greater, FLOAT64)[0])
ROWS, ALONG = Window.none(4), Window(5, 2, 1, 0, 1, 1, 4)
STATES = np.zeros((3, 4))


def read_only(array):
    return np.broadcast_to(array, array.shape)


def tapes(*instructions):
    """The good tape, with each instruction in the place of the one of its operation."""
    good = [LOAD, REDUCE, PROJECT]
    return [
        [new if new.operation == old.operation else old for old in good] for new in instructions
    ]


BAD_WINDOWS = [
    *([], [ROWS], [ROWS, ALONG, ROWS], [ROWS, ALONG[:-1]], None),
    *([ROWS, ALONG._replace(**{name: n})] for name in Window._fields for n in (-(2**62), 2**62)),
    *([ROWS, ALONG._replace(**{name: 0})] for name in Window._fields if name != "low"),
    *([ROWS, ALONG._replace(**{name: 6})] for name in ("length", "outputs")),
]
BAD_VALUES = [X[:2], X[0], X.astype("f4"), X.astype(object), None, X.tolist()]
BAD_RESULTS = [np.empty((4, 3)), np.empty(16), np.empty(()), np.empty((4, 4), "f4"), None]
UNWRITEABLE = [read_only(np.empty((4, 4))), np.empty((4, 4), FLOAT64.newbyteorder())]
BAD_SCALARS = [np.zeros((), "f4"), np.zeros(0)]
BAD_FUNCTIONS = [(), (None, (0, 1), ()), (ADD[0], (), ()), (ADD[0], (0, 1), (X,)), None]
BAD_STATES = [STATES[:, :3], STATES[0], STATES.astype("f4"), None]

SWEEP = plan_statistic(STATISTICS["sum"], FLOAT64, FLOAT64).program
WINDOW = plan_window(STATISTICS["sum"], Signature(FLOAT64), FLOAT64, FLOAT64, False)
WINDOWS = ([ROWS, ALONG], *BAD_WINDOWS)
OUT = (np.empty((4, 4)), *BAD_RESULTS, *UNWRITEABLE)
OF_WINDOWS = [
    (WINDOW, None, ADD[0]),
    ((X,), (), (X, X), (X,) * 9, *((each,) for each in BAD_VALUES)),
    OUT,
    WINDOWS,
]

STENCIL = Stencil(Target.PERCENTILE, Form.KEYS, FLOAT64, 2)
BAD_STENCILS = [{"target": 9}, {"form": 1}, {"percent": 101}, {"loaded": None}]
BAD_STENCILS += [{"target": Target.MINIMUM, "counted": True}]
PASS = Pass((1, 2), (4, 5), np.array([[0, 1, 0, 0, 0, 1, 0]]))
BAD_PASSES = [
    *({"tile": tile} for tile in ((4,), (4, 1), (2**20, 2**20))),
    *({"gates": PASS.gates + change} for change in np.diag([4, 2, 2, 2, 2, 2, 2])),
    *({"gates": PASS.gates - change} for change in np.diag([1, 1, 1, 1, 1, 2, 1])),
    *({"gates": gates} for gates in (None, PASS.gates[:0], PASS.gates[:, :6], PASS.gates * 1.0)),
    *({"gates": None, "runs": np.array(runs)} for runs in ([[0, 3]], [[1, 1]], [[0, 2], [1, 2]])),
]

LOADER = loader(Operand(X), FLOAT64)
OF_SLICES = [
    (LOADER, None, SWEEP, loader(Operand(X, X > 0), FLOAT64), loader(Operand(X), np.dtype("c16"))),
    ((X,), (), (X, X), *((each,) for each in BAD_VALUES)),
]
KEPT = (1, 0, 2, -1, 2**40)
BAD_KERNELS = [
    *(None, LineKernel(""), LineKernel("clipping"), quantiles([0.5], Method(LINEAR, 2))),
    *(LineKernel("top_k", options=(1,), width=width) for width in (-1, 0, 2)),
    *(MEDIAN._replace(q=q) for q in ((), (2.0,), (-1.0,), (np.nan,), (0.1, 0.2), ([0.5],), None)),
]
OF_A_PASS = [
    OF_SLICES[0],
    ((X[:1],), (), (X[:1], X[:1]), (X,), *((each,) for each in BAD_VALUES)),
    ((None, None), None, (), ((0,), None), (None, ("", ""))),
]
CUMSUM = Scanning("sum", "sum", FLOAT64)
CODES, EDGES = np.array([0, 1, -1, 2, 0], np.int32), np.arange(4.0)
NO_CODES = CODES[None], CODES.repeat(2)[::2], CODES.astype(int), CODES.astype(">i4"), None
INTEGERS = np.arange(3)
NO_INTEGERS = INTEGERS[None], np.arange(6)[::2], INTEGERS.astype(">i8"), INTEGERS / 1, None
TIMES, STARTS, SIDES = np.arange(5), np.array([0, 2, 5]), np.ones(5, np.int32)
NO_TIMES = TIMES[None], np.arange(10)[::2], TIMES.astype(">i8"), TIMES.astype("i4"), None
NO_STARTS = STARTS[:0], STARTS[1:], STARTS[[0, 2, 1]], STARTS.astype("i2"), STARTS[None], None
BAD_BOUNDS = [
    *(None, Bounds(-1, 0), Bounds(1, -2), Bounds(SIDES[:4], 0), Bounds(TIMES, 0)),
    *(Bounds(SIDES * np.int32(n), 0) for n in (-1, [0, 0, 0, 0, 4])),
    *(Bounds(1, SIDES * np.int32(n)) for n in (-2, -(2**31), [4, 0, 0, 0, 0])),
    *(Bounds(1, 0, places=each) for each in (TIMES + 1, TIMES - 1, *NO_TIMES[:-1])),
]
BAD_EDGES = [EDGES[:1], EDGES[::-1].copy(), EDGES[None], EDGES * np.nan, EDGES.astype("f4"), None]


def results(*shape):
    """A good array for them, and then bad ones."""
    good = np.zeros(shape)
    other_types = (good.astype(dtype) for dtype in (FLOAT64.newbyteorder(), complex, object))
    return good, good[:, :0][:0], good[0], good[None], read_only(good), *other_types, None


# For each argument: a good value, and then bad ones.
ARGUMENTS = {
    "reduced_axes": [(0, 2, -3, 2**70, (0, 0), 0.0), (2, -1, 65, 10**6, 2**70)],
    "compile_tape": [
        ([FLOAT64], [], [FLOAT32], [FLOAT64] * 64, [np.dtype(object)]),
        (
            [LOAD, REDUCE, PROJECT],
            *([], [LOAD], [PROJECT, REDUCE, LOAD], [LOAD, LOAD, PROJECT]),
            *tapes(*(LOAD._replace(detail=number) for number in (-1, 1, 2**40))),
            *tapes(*(REDUCE._replace(arguments=each) for each in ((), (-1,), (1,), (0,) * 5))),
            *tapes(REDUCE._replace(dtype=FLOAT32), REDUCE._replace(arguments=(0, 0))),
            *tapes(
                *(
                    REDUCE._replace(detail=SUM._replace(**change))
                    for change in ({"initial": 1}, {"initial": -2}, {"planes": 2}, {"reducer": ""})
                )
            ),
            *tapes(*(PROJECT._replace(detail=Project(each, 0)) for each in (-1, 4, "std"))),
            *tapes(PROJECT._replace(arguments=(0,)), PROJECT._replace(dtype=np.dtype("c16"))),
        ),
        ([0, -1, -1], [], [0], [-1, -1, -1], [2**30, -1, -1]),
    ],
    "sweep": [
        (SWEEP, None),
        ((X,), (), (X, X), (None,), (X.astype("f4"),), None),
        (0, 2, -3, (0, 0), 2**70),
        (False,),
        (0, [], [0, 0], None),
        (None, (X, X), (3,)),
        ((), (np.ones(()),), None),
    ],
    "launch_sweep": [
        (SWEEP, None),
        ((X,), (), (X, X), (None,), (X.astype("f4"),), None),
        (0, 2, -3, (0, 0), 2**70),
        (False,),
        (0, [], None),
        (None, (X,), 3),
        (lambda outputs, _: outputs, None),
    ],
    "tile_bytes": [(SWEEP, None, 3)],
    "fields": [("sum", "", None)],
    "projections": [("sum", "", None)],
    "combine_stored": [
        ("sum", "variance", ""),
        (STATES, STATES[:2], *BAD_STATES),
        (STATES, STATES[:2], *BAD_STATES),
        (STATES.copy(), STATES[:2], read_only(STATES), *BAD_STATES),
    ],
    "project_stored": [
        (SUM, SUM._replace(reducer="variance"), ()),
        (STATES, *BAD_STATES),
        (TOTAL, Project("std", 0), Project(4, 0), Project(-1, 0)),
        (FLOAT64, np.dtype(object), np.dtype("c16")),
        (0,),
    ],
    "empty_windows": [(tuple(ALONG), (), (5, 2, 1, 0, 0, 1, 4), (5, 2, 1, 0, 1, 0, -1), None)],
    "slide_windows": [
        *OF_WINDOWS,
        ([1], [], [0], [2], [-1], [1, 1], [1] * 100),
        (0,),
        (0,),
        (None, *BAD_SCALARS),
    ],
    "run_stencil": [
        ((X,), (), (X, X), (X[:2],), (X.astype(complex),), (None,)),
        (OUT[0], *BAD_RESULTS[:3], *UNWRITEABLE),
        (*WINDOWS, [ROWS, ALONG._replace(size=3)], [ROWS, ALONG._replace(dilation=2)]),
        ((0, 4), (0,), (0, 5), (-1, 0)),
        (None, *BAD_SCALARS),
        (STENCIL, *(STENCIL._replace(**each) for each in BAD_STENCILS)),
        ((4, 4), (4,), (0, 4), (4, 5)),
        ((PASS,), (), (PASS, PASS), *((PASS._replace(**each),) for each in BAD_PASSES)),
    ],
    "pool_windows": [*OF_WINDOWS, (0,), (None, *BAD_SCALARS), (None, *BAD_SCALARS)],
    "fold_windows": [
        (X, *(each for each in BAD_VALUES if getattr(each, "dtype", None) != FLOAT32)),
        OUT,
        WINDOWS,
        (ADD, GREATER, *BAD_FUNCTIONS),
        (np.zeros(()), None, *BAD_SCALARS),
    ],
    "scatter_windows": [
        (X, *BAD_VALUES),
        (np.ones((4, 4)), np.ones((4, 3)), np.ones(16), None),
        (X.copy(), X[:2], X.copy("F"), X.astype(BOOL), read_only(X), None),
        WINDOWS,
        (GREATER, ADD, *BAD_FUNCTIONS),
        (ADD, GREATER, *BAD_FUNCTIONS),
        (None, (), (None, None), (WINDOW, None)),
        (False,),
    ],
    "reduce_lines": [*OF_SLICES, KEPT, (MEDIAN, RANK, *BAD_KERNELS), results(1, 4)],
    "place_lines": [
        *OF_SLICES,
        (ranks(), MEDIAN, *BAD_KERNELS),
        (TIMES, TIMES + 1, TIMES - 1, TIMES[:4], *NO_TIMES[:-1]),
        (STARTS, STARTS - 1, STARTS + 1, *NO_STARTS[2:], STARTS[:0]),
        results(5, 4),
    ],
    "place_by_piles": [
        *OF_A_PASS[:2],
        (ranks(), MEDIAN, *BAD_KERNELS),
        (TIMES, TIMES + 1, TIMES - 1, TIMES[:4], *NO_TIMES[:-1]),
        (np.zeros(5), np.zeros(4), np.zeros(10)[::2], np.zeros(5, int), read_only(X[0]), None),
    ],
    "mark_lines": [
        *OF_SLICES,
        KEPT,
        (clipping(3, 3, 5, False, False, True, bounds=True), MEDIAN, CLIPPING, *BAD_KERNELS),
        results(4, 4)[:-1],
        (X > 0, X.copy(), X[:2] > 0, read_only(X > 0), None),
        results(*X.shape)[:-1],
    ],
    "count_by_piles": [
        *OF_A_PASS[:2],
        (census(mode=True), MEDIAN, *BAD_KERNELS),
        (TIMES, TIMES + 1, TIMES - 1, *NO_TIMES[:-1]),
        (np.zeros(1), np.zeros(0), np.zeros(2), np.zeros(1, complex), read_only(X[0, :1]), None),
    ],
    "slide_order": [
        *OF_SLICES,
        (MEDIAN, CLIPPING, *BAD_KERNELS),
        (*results(4, 5), np.zeros((4, 5), int)),
        (2, 0, -1, 2**62),
        (1, 2, -(2**62), 2**62),
        (1, 2**70),
    ],
    "roll_order": [
        *OF_SLICES,
        (MEDIAN, quantiles([0.1, 0.2]), CLIPPING, *BAD_KERNELS),
        (
            Bounds(1, 0),
            *(None, Bounds(-1, 0), Bounds(0, -2), Bounds(CODES, 0), Bounds(CODES[:2], 0)),
            *(Bounds(0, 0, 5, INTEGERS + offset) for offset in (-1, 3)),
        ),
        (
            *((each,) for each in (*results(5, 4), np.zeros((5, 4), int))),
            *((), (np.zeros((5, 4)),) * 2, None),
        ),
        (1, 2**70),
    ],
    "sift": [
        *OF_A_PASS,
        ([(0, 2, 5)], [(0, 2, -1)], [(0, 2)], [("", 2, 5)], [(0, 2, 5)] * 9, None),
    ],
    "select": [
        (np.ones(5), X, X[:, 0], np.ones(1), np.ones(5, "i2"), np.full(5, np.nan), None),
        ([1, 3], [3, 1], [1, 1], [-1], [5], [2**70], None),
    ],
    "count_digits": [
        *OF_A_PASS,
        ([0], [], [-1], [2**64], [[]], [0] * 1000, None),
        (48, -1, 49, 2**31 - 1),
        (16, 0, -1, 17),
    ],
    "add_powers": [*OF_A_PASS, (0.0, None), (1.0, None)],
    "resume_line": [
        (MEDIAN, RANK, *BAD_KERNELS),
        (FLOAT64, np.dtype("i2"), np.dtype("c16"), np.dtype(object), None),
        ([2, 1.0, 2.0, 0.5], ["", 1.0, 2.0, 0.5], [None], None),
        (np.zeros(1), np.zeros(2), np.zeros(()), read_only(np.zeros(1)), np.zeros(1, "c16"), None),
    ],
    "positions": [(MEDIAN, DEVIATION, None, LineKernel("")), (5, 2**70)],
    "scan_series": [
        *OF_SLICES,
        KEPT,
        (CUMSUM, CUMSUM._replace(kernel=""), CUMSUM._replace(statistic=""), None),
        (np.zeros(()), np.zeros((), int), *BAD_SCALARS, None),
        results(4, 5),
        results(_native.scan_fields("sum"), 4)[:-1],
        (False,),
    ],
    "bridge_gaps": [
        *OF_SLICES,
        KEPT,
        (Scanning("interpolation", "interpolate", FLOAT64), CUMSUM, None),
        (np.zeros(()), np.zeros((), int), *BAD_SCALARS, None),
        results(4, 5),
        (np.arange(5), np.arange(4), np.arange(10)[::2], CODES, np.arange(5.0).astype(">f8"), "x"),
    ],
    "scan_groups": [
        *OF_SLICES,
        KEPT,
        (CUMSUM, CUMSUM._replace(kernel=""), CUMSUM._replace(statistic=""), None),
        (np.zeros(()), np.zeros((), int), *BAD_SCALARS, None),
        results(4, 5),
        (CODES, CODES[:4], *NO_CODES),
        (3, -1, 2**31),
        (None, X, np.zeros((1, 72), "f4"), np.zeros(72), "states"),
        (False,),
    ],
    "mix_codes": [
        ((INTEGERS,) * 2, *((INTEGERS, x) for x in (INTEGERS[1:], INTEGERS + 1, *NO_INTEGERS)), ()),
        ((3, 3), (3, 2), (3, -1), (3, 2**31), (3, None), (3,), None),
    ],
    "look_up": [(INTEGERS, *NO_INTEGERS), (CODES, CODES[:0], *NO_CODES)],
    "number_range": [(INTEGERS, *NO_INTEGERS), (0, 2**63, None), (3, -1, 2**31), (True,)],
    "number_runs": [(INTEGERS, INTEGERS[:0], INTEGERS.astype("i2"), *NO_INTEGERS)],
    "number_labels": [(INTEGERS, INTEGERS[::2], INTEGERS[None], np.array([{}]), None)],
    "number_text": [
        (INTEGERS, INTEGERS[:0], INTEGERS + 1, INTEGERS - 1, 2 - INTEGERS, CODES, *NO_INTEGERS),
        (np.zeros(2, "u1"), np.zeros(1, "u1"), np.zeros(4, "u1")[::2], EDGES, None),
    ],
    "spread_groups": [
        (X[None], X, X[None, ::2], X[None].astype(object), None),
        (CODES, *NO_CODES),
        (0, "gap"),
    ],
    "find_neighbours": [(CODES, *NO_CODES), (3, -1, 2**31), (2, 0, 2**31, None)],
    "fill_constants": [
        (X, X[0], X[:, ::2], X.astype("f2"), X.astype(">f8"), None),
        (X[:, 0].copy(), X[:, 0], X[1:, 0].copy(), X[:, 0].astype("f4"), None),
    ],
    "deal_times": [
        (TIMES, TIMES[:4], *NO_TIMES),
        (CODES, CODES * 0, *NO_CODES),
        (np.array([0, 2, 3, 4]), *NO_STARTS),
    ],
    "find_disorder": [(TIMES, TIMES[:4], *NO_TIMES), (STARTS, *NO_STARTS), (None, "gap")],
    "find_sides": [
        (TIMES, TIMES[:4], *NO_TIMES[:-1]),
        (STARTS, np.array([0, 2, 6]), *NO_STARTS),
        (-2, None),
        (False,),
        (False,),
    ],
    "roll_reducers": [
        (SWEEP, None, LOADER),
        OF_SLICES[1],
        (Bounds(SIDES, 0, places=TIMES), *BAD_BOUNDS),
        (*((each,) for each in results(5, 4)), (), (np.zeros((5, 4)),) * 2, None),
        ((False,), (), None),
        (0, None),
        (1, None),
    ],
    "find_members": [
        (CODES, CODES[None], CODES.repeat(2)[::2], CODES.astype(int), CODES.astype(">i4"), None),
        (3, -1, 2**31, 2**70),
    ],
    "reduce_group_lines": [
        *OF_SLICES,
        KEPT,
        (MEDIAN, RANK, *BAD_KERNELS),
        (
            _native.find_members(CODES, 3),
            *map(_native.find_members, (CODES[:4], CODES), (3, 2)),
            None,
        ),
        (5, None),
        results(3, 4),
    ],
    "sweep_groups": [
        (SWEEP, None, LOADER),
        OF_SLICES[1],
        KEPT,
        (CODES, CODES[:4], CODES[None], CODES.repeat(2)[::2], CODES.astype(int), None),
        (3, 2, 4, -1, 2**40),
        (0, None),
        (*((each,) for each in results(3, 4)), (), (np.zeros((3, 4)),) * 2, None),
        (False,),
    ],
    "count_bins": [
        *OF_SLICES,
        KEPT,
        (EDGES, EDGES[:3], *BAD_EDGES),
        (np.zeros((3, 4), np.int64), read_only(np.zeros((3, 4), np.int64)), *results(3, 4)),
        (None, EDGES[:2], "edges"),  # the program has no second variable
    ],
    "find_bins": [(EDGES, X, X[:, 0], CODES, None), (EDGES, *BAD_EDGES), (False,)],
}


@pytest.mark.parametrize("name", ARGUMENTS)
def test_each_bad_argument_is_refused(name):
    """In another process, which a failure may end."""
    run_python(f"from engine.test_entry_points import try_arguments; try_arguments({name!r})")


def try_arguments(name):
    function, good = getattr(_native, name), [values[0] for values in ARGUMENTS[name]]
    function(*good)
    accepted = []
    for place, values in enumerate(ARGUMENTS[name]):
        for bad in values[1:]:
            try:
                function(*good[:place], bad, *good[place + 1 :])
            except (TypeError, ValueError, LookupError, OverflowError, AttributeError):
                continue
            accepted.append((place, bad))
    assert not accepted, accepted


@pytest.mark.parametrize("threads", [-1, 2**31 - 1])
def test_a_number_of_threads_is_kept_within_bounds(threads):
    _native.choose_threads(threads)
    assert 1 <= _native.thread_count() <= 256
