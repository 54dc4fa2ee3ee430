"""The only door to compiled code. __init__.pyi says what is behind it."""

from functools import cache

from .. import _engine
from .._engine import (  # noqa: F401
    BUILD,
    DefaultMode,
    Program,
    Shortcut,
    after_fork,
    choose_threads,
    combine_stored,
    empty_windows,
    fold_windows,
    give_errors,
    limit_default_threads,
    pool_windows,
    reduced_axes,
    scatter_windows,
    slide_windows,
    thread_count,
    usable_targets,
    use_target,
)

sweep = Program.run


@cache
def fields(reducer):
    scale = "scale_or_zero" if reducer in ("sum", "wrapped_sum", "nonzero") else "scale"
    roles = {"count": "count", "index": "position", "scale": scale}
    return {name: roles.get(name, "value") for name in _engine.field_names(reducer)}


def compile_tape(input_dtypes, instructions, registers, c_order=False):
    instructions = [
        each._replace(detail=each.detail[:3]) if each.operation == "reduce" else each
        for each in instructions
    ]
    return Program(input_dtypes, instructions, registers, c_order)


def tile_bytes(program):
    return program.scratch


def project_stored(reduce, states, project, dtype, parameter):
    return _engine.project_stored(reduce.reducer, states, project, dtype, parameter)
