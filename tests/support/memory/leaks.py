"""What calls leave behind, also when they fail. Use it in a process of its own."""

import ctypes
import gc
import itertools
import sys
import traceback

import numpy as np

# The cache of attributes keeps thousands of their names alive.
clear_caches = getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache


class MallocInfo(ctypes.Structure):
    _fields_ = (("numbers", ctypes.c_int * 10),)


def bytes_in_use():
    mallinfo = ctypes.CDLL(None).mallinfo
    mallinfo.restype = MallocInfo
    numbers = mallinfo().numbers
    return numbers[4] + numbers[7]  # mapped, and in the heap


def left_behind(work, rounds, watched):
    """The bytes, and the most references to one object, that rounds of `work` leave."""
    watched = [*watched, None, True, False, *map(np.dtype, "?fdp")]
    counts = np.zeros((2, 1 + len(watched)), int)
    for row, repeats in zip(counts, (rounds // 10, rounds), strict=True):  # first, to fill caches
        for _ in range(repeats):
            work()
        gc.collect()
        clear_caches()
        row[:] = bytes_in_use(), *map(sys.getrefcount, watched)
    growth = counts[1] - counts[0]
    return growth[0], abs(growth[1:]).max()


def starve(library, call, *arguments):
    """Refuse each allocation of a call in turn. Returns how many of them raised MemoryError."""
    errors = 0
    for allocations in itertools.count():
        library.refuse_after(ctypes.c_long(allocations))
        try:
            call(*arguments)
        except MemoryError:
            errors += 1
        except SystemError as error:
            # NumPy sets no exception when indexing by an array finds no memory for its iterator.
            # This file indexes so, and calls no compiled code of ours directly.
            innermost = traceback.extract_tb(error.__traceback__)[-1]
            if not innermost.filename.endswith("groups/lines.py"):
                raise
        finally:
            refused = library.relent()
        if not refused:
            return errors
