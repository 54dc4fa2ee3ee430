"""The engine: it walks arrays tile by tile and hands the tiles to the kernels."""
#   numpy_api   NumPy's types, inner loops and floating-point errors
#   targets     the kernels in use
#   copying     calls to their loaders
#   memory      sizes, and scratch memory
#   schedule    runs numbered tasks, serially or in a prange; the one file that knows of threads
#   axes        sorts and merges the axes
#   tiling      sizes tiles and panels
#   layout      turns the axes into loops over tiles
#   cursor      a position in those loops
#   prefetch    which memory the kernels fetch ahead of its use
#   tape        the instructions that load, compute and reduce one tile
#   steps       calls to a reducer, and writing its results
#   condensing  takes a tile to one row before its reducer sees it, or straight to results
#   folding     gives an output several states, where a tile is too narrow for the vectors
#   sweep       one read of the inputs: its tasks and their states
#   panel       the work within a task
#   plan        decides a sweep's tiles, copies, states and tasks
#   operands    axes, broadcasting, and the arrays for the results
#   program     a tape as a Python object, which runs sweeps
#   few         small contiguous arrays, which need no sweep
#   shortcut    plain calls, with no Python on the way
#   stored      combining and projecting states that are kept in arrays
#   windows/    moving windows, reduce_window and select_and_scatter; geometry.pxi has the map
cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree, PyMem_RawMalloc
from cpython.object cimport PyObject
from cpython.pycapsule cimport PyCapsule_GetPointer
from cpython.sequence cimport PySequence_Fast_ITEMS
from cython.parallel cimport prange
from libc.math cimport INFINITY, NAN, fabs
from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport llabs
from libc.string cimport memcpy, memset
from posix.time cimport (
    CLOCK_MONOTONIC, CLOCK_THREAD_CPUTIME_ID, clock_gettime, clockid_t, timespec,
)

from checks cimport MODE, check, static_assert, unlikely
from contract cimport *
from machine cimport *

import importlib.util
import operator
import types

import numpy

cnp.import_array()
cnp.import_ufunc()

include "numpy_api.pxi"
include "targets.pxi"
include "copying.pxi"
include "memory.pxi"
include "schedule.pxi"
include "axes.pxi"
include "tiling.pxi"
include "layout.pxi"
include "cursor.pxi"
include "prefetch.pxi"
include "tape.pxi"
include "steps.pxi"
include "condensing.pxi"
include "folding.pxi"
include "sweep.pxi"
include "panel.pxi"
include "plan.pxi"
include "operands.pxi"
include "few.pxi"
include "program.pxi"
include "shortcut.pxi"
include "stored.pxi"
include "windows/geometry.pxi"
include "windows/lanes.pxi"
include "windows/passes.pxi"
include "windows/moving.pxi"
include "windows/separable.pxi"
include "windows/taps.pxi"
include "windows/functions.pxi"
include "windows/pooling.pxi"
include "windows/scattering.pxi"
include "windows/selecting.pxi"

static_assert(sizeof(NodeId) == 4)
static_assert(<NodeId>NO_NODE < 0)  # so an optional node takes no more room
static_assert(sizeof(BlockHead) <= LINE)
static_assert(STRETCH % (STREAMS * LINE) == 0)
static_assert(TILE_BYTES // 16 >= WIDE_ROWS * SHORT)  # even the widest type fills a useful tile
static_assert(<int>TALL_ROWS <= <int>CONDENSED_ROWS)
static_assert(<int>MERGED_COLUMNS <= <int>CONDENSED_VALUES)  # so that they are one panel
static_assert(STORED_STRIDE >= STORED_COLUMNS + LANES)

BUILD = {"mode": MODE.decode(), "openmp": bool(OPENMP), "compiler": COMPILER.decode().strip()}
