"""The only door to compiled code. __init__.pyi says what is behind it."""

# ruff: noqa: F401
from .engine.core.arrays import give_errors, reduced_axes
from .engine.core.calls.launches import decide, pick, refuse_preparing
from .engine.core.calls.prepared import Prepared, forget_calls
from .engine.core.jobs.threads import (
    DefaultMode,
    after_fork,
    before_fork,
    choose_threads,
    limit_default_threads,
    thread_count,
)
from .engine.core.kernels import BUILD, fields, projections, usable_targets, use_target
from .engine.core.tapes.program import Program
from .engine.core.tapes.program import Program as compile_tape
from .engine.groups.histograms import count_bins
from .engine.groups.keys.bins import find_bins
from .engine.groups.keys.hashing import number_labels, number_text
from .engine.groups.keys.integers import look_up, mix_codes, number_range, number_runs
from .engine.groups.lines import find_members, reduce_group_lines
from .engine.groups.neighbours import find_neighbours
from .engine.groups.reducers import sweep_groups
from .engine.groups.spreading import spread_groups
from .engine.lines.axes import mark_lines, reduce_lines
from .engine.lines.censuses import count_by_piles
from .engine.lines.long_slices import (
    add_powers,
    count_digits,
    from_digits,
    positions,
    resume_line,
    select,
    sift,
)
from .engine.lines.piles import place_by_piles
from .engine.lines.places import place_lines
from .engine.reduce.calls import sweep
from .engine.reduce.launch import launch_sweep
from .engine.reduce.stored import combine_stored, project_stored
from .engine.reduce.sweep import tile_bytes
from .engine.scans.constants import fill_constants
from .engine.scans.gaps import bridge_gaps
from .engine.scans.groups import scan_groups
from .engine.scans.prefixes import scan_fields, scan_series
from .engine.windows.bounded.lines import roll_order
from .engine.windows.bounded.reducers.rolling import roll_reducers
from .engine.windows.bounded.sides import find_sides
from .engine.windows.bounded.times import deal_times, find_disorder
from .engine.windows.boxes.pooling import fold_windows, pool_windows
from .engine.windows.boxes.scattering import scatter_windows
from .engine.windows.geometry import empty_windows
from .engine.windows.lines import slide_order
from .engine.windows.separable.sliding import slide_windows
from .engine.windows.stencils.passes import run_stencil
