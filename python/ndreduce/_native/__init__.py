"""The only door to compiled code. __init__.pyi says what is behind it."""

# ruff: noqa: F401
from .engine.boxes.folding import fold_windows
from .engine.boxes.pooling import pool_windows
from .engine.boxes.scattering import scatter_windows
from .engine.core.arrays import give_errors, reduced_axes
from .engine.core.kernels import BUILD, fields, projections, usable_targets, use_target
from .engine.core.program import Program
from .engine.core.program import Program as compile_tape
from .engine.core.threads import (
    DefaultMode,
    after_fork,
    before_fork,
    choose_threads,
    limit_default_threads,
    thread_count,
)
from .engine.core.windows import empty_windows
from .engine.groups.codes import find_members, narrow_codes
from .engine.groups.grouping import sweep_groups
from .engine.groups.histograms import count_bins, find_bins
from .engine.lines.long_slices import (
    add_powers,
    count_digits,
    from_digits,
    interpolate,
    interpolate_dates,
    positions,
    select,
    sift,
)
from .engine.lines.moving_order import slide_order
from .engine.lines.order import reduce_lines
from .engine.lines.scans import scan_fields, scan_series
from .engine.lines.separable import slide_windows
from .engine.reduce.calls import sweep
from .engine.reduce.shortcut import Shortcut
from .engine.reduce.stored import combine_stored, project_stored
from .engine.reduce.sweep import tile_bytes
