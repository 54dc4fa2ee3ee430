"""The passes of long_slices.py over the chunks as they are, for line kernels with few results."""

import itertools
import zlib
from functools import partial
from operator import add
from typing import Any, NamedTuple

import numpy as np

from ..._core.dtypes import Array, native
from ..._core.operand import Operand
from ..._core.table.operation import Operation
from ..._core.table.statistics import STATISTICS, SUM
from ..._ops.float_mode import in_default_mode
from ..._ops.layout import arrange, kept_axes
from ..._ops.lines.axes import Selecting
from ..._ops.lines.long_slices import Known, Pass, Search, conclude
from ..._ops.loading import loader
from ..._ops.reduce.rows import reduce_here
from ..chunks import operand_in
from ..graphs import Index, Task, added, from_graph, key_finder, name_for, tree
from .rereading import Lineage
from .sketches import with_sketch

FAN_IN = 16
CHANGED = (
    "the chunks of a Dask array changed between two reads of one order statistic; "
    "persist() the array, or make its tasks give the same values each time"
)


class Stage(NamedTuple):
    """How far one slice's search is. A generator cannot go from task to task, so each task starts
    a new one on what is known, and replays the passes of the question that is still open."""

    known: Known
    found: tuple[Any, ...]  # by those passes
    wanted: Pass | None
    answers: Any = None  # and the faults, once no pass is wanted


class Progress(NamedTuple):
    stages: dict[Index, Stage]
    checksum: int | None = None  # of the first read


class Findings(NamedTuple):
    of_slices: dict[Index, Any]
    checksum: int


def in_passes(step: Selecting, outline: Operand, arrays: list[Any], axes: Index) -> Any:
    values, own = arrays[0], len(arrays) - len(outline.extras)
    keys = step.kernel.key_dtype(native(values.dtype), step.dtype)
    search = Search(step.kernel, keys, step.dtype, outline.weights is not None, samples=False)
    search = with_sketch(search, values.chunks, axes)
    kept, extras_at = kept_axes(values, axes), key_finder(arrays[own:])
    shape = tuple(values.shape[i] for i in kept)
    edges = {i: [0, *itertools.accumulate(values.chunks[i])] for i in kept}

    def task_at(index: Index) -> Task:
        starts = tuple(edges[i][index[i]] for i in kept)
        return partial(pass_block, search, outline, axes, index, starts), *extras_at(index)

    name, source = name_for("passes", step, outline, axes, *arrays), Lineage(arrays[:own])
    graph = source.shared_tasks()
    progress = added(graph, (f"progress-{name}",), (partial(begun, search, shape),))
    for number in range(search.most_passes()):
        this = name_for("pass", name, number)
        wanted = added(graph, (f"wanted-{this}",), (wanted_passes, progress))
        tasks = [*source.read(graph, this, wanted, task_at).values()]
        found = tree(graph, (this,), tasks, add_up, FAN_IN)
        progress = added(graph, (f"progress-{name}",), (partial(advanced, search), progress, found))
    chunks = tuple((n,) for n in (step.kernel.outputs, *shape))
    final = {(0,) * len(chunks): (partial(finished, step, shape), progress)}
    return from_graph(name, chunks, step.dtype, final, graph, arrays)


@in_default_mode
def replayed(search: Search, before: Known, found: tuple[Any, ...]) -> Stage:
    known = dict(before)
    passes = search.answers(known)
    try:
        for each in (None, *found):
            wanted = passes.send(each)
    except StopIteration as end:
        return Stage({}, (), None, end.value)
    return Stage(known, found if len(known) == len(before) else (), wanted)


def begun(search: Search, shape: Index) -> Progress:
    return Progress(dict.fromkeys(np.ndindex(shape), replayed(search, {}, ())))


def wanted_passes(progress: Progress) -> dict[Index, Pass] | None:
    return {index: each.wanted for index, each in progress.stages.items() if each.wanted} or None


@in_default_mode
def pass_block(
    search: Search,
    outline: Operand,
    axes: Index,
    block: Index,
    starts: Index,
    passes: dict[Index, Pass],
    chunks: tuple[Any, ...],
    *extras: Any,
) -> Findings:
    """What the passes find in one chunk, for each slice that it has a part of."""
    operand = operand_in(outline, (*chunks, *extras))
    kept, found = kept_axes(operand.values, axes), {}
    arrays = [np.moveaxis(array, kept, range(len(kept))) for array in operand.whole_arrays()]
    for local in np.ndindex(arrays[0].shape[: len(kept)]):
        if (index := tuple(map(add, local, starts))) in passes:
            part = [array[local] for array in arrays]
            views, _ = arrange(part, range(part[0].ndim), np.empty(1))
            found[index] = passes[index](loader(operand, search.keys), views)
    prints = (fingerprint(each, operand.mask, axes) for each in operand.whole_arrays())
    return Findings(found, hash((block, *prints)))


def fingerprint(array: Array, mask: Array | None, axes: Index) -> int:
    """Of each slice's bits. Their total shows the least change, and their variance shows those
    that cancel in a total, such as two signs."""
    bits = Operand(array.view(f"u{array.itemsize}"), mask)
    (total,) = reduce_here(Operation((SUM,)), bits, axes)
    (variance,) = reduce_here(Operation((STATISTICS["var"],)), bits._replace(wide=False), axes)
    return zlib.crc32(total.tobytes() + variance.tobytes())


def add_up(*parts: Findings) -> Findings | None:
    if parts[0] is None:
        return None
    total: dict[Index, Any] = {}
    for part in parts:
        for index, found in part.of_slices.items():
            total[index] = tuple(map(add, total[index], found)) if index in total else found
    return Findings(total, sum(part.checksum for part in parts))


def advanced(search: Search, progress: Progress, findings: Findings | None) -> Progress:
    if findings is None:
        return progress
    if progress.checksum not in (None, findings.checksum):
        raise RuntimeError(CHANGED)
    stages = dict(progress.stages)
    for index, found in findings.of_slices.items():
        stages[index] = replayed(search, stages[index].known, (*stages[index].found, found))
    return Progress(stages, findings.checksum)


def finished(step: Selecting, shape: Index, progress: Progress) -> Array:
    out, faults = np.empty((step.kernel.outputs, *shape), step.dtype), 0
    for index, stage in progress.stages.items():
        np.moveaxis(out, 0, -1)[index], found = stage.answers
        faults |= found
    conclude(faults, step.report)
    return out
