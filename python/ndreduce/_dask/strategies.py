"""The strategy for each step in each domain. It stands in for the walk of _ops/steps.py."""

from .._core.domains import Axes, Bounded, Boxes, Gaps, Groups, Lines, Prefixes, Windows
from .._ops.groups.histograms import Binning
from .._ops.lines.axes import Selecting
from .._ops.lines.marks import Marking
from .._ops.lines.shortlists import Shortlisting
from .._ops.reduce.plans import Reducing
from .._ops.scans.prefixes import Scanning
from .._ops.steps import Walker
from .._ops.windows.bounded import RollingReducers
from .._ops.windows.bounded_lines import RollingLine
from .._ops.windows.reducers import Sliding
from .carry import carry
from .groups.reducers import merge_groups
from .groups.whole import gather_groups
from .lines.axes import gather_axes, mark_chunks
from .lines.shortlists import merge_shortlists
from .lines.whole import gather_gaps, gather_lines
from .merge import merge_axes, merge_bins
from .windows.borrow import borrow_by_bounds, borrow_by_count
from .windows.overlap import overlap_boxes

STRATEGIES: dict[tuple[type, type], Walker] = {
    (Reducing, Axes): merge_axes,
    (Reducing, Groups): merge_groups,
    (Selecting, Axes): gather_axes,
    (Marking, Axes): mark_chunks,
    (Selecting, Groups): gather_groups,
    (Selecting, Lines): gather_lines,
    (Shortlisting, Axes): merge_shortlists,
    (Scanning, Prefixes): carry,
    (Scanning, Gaps): gather_gaps,
    (Sliding, Windows): borrow_by_count,
    (Sliding, Boxes): overlap_boxes,
    (RollingReducers, Bounded): borrow_by_bounds,
    (RollingLine, Bounded): borrow_by_bounds,
    (Binning, Axes): merge_bins,
}
