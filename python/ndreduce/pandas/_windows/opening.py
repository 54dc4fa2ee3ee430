"""`rolling`, `expanding` and `ewm`. Each takes a Series, a DataFrame or a stand-in for groups.

The defaults are for pandas 2, whose groups have no signatures for these.
"""

from functools import lru_cache
from operator import methodcaller
from typing import Any

from ..._accessor.refusals import as_whole
from ..._accessor.stand_in import Method
from ..._api.windows.exponential import as_alpha, as_decay
from ..._api.windows.rolling import CLOSED
from ..._core.faults import NoKernel
from ..._core.table.row import Decay
from ..._ops.windows.bounds import ALL, Placement
from .._columns.selection import require_values
from .._columns.storage import Data
from .._stand_in import Shelled
from .bounds import SPANS, bounded
from .exponential import Decaying
from .layout import Layout
from .members import Members
from .rolling import Moving
from .stand_ins import Expanding, ExponentialMovingWindow, Reopening, Rolling


def rolling(
    source: Any,
    /,
    window: Any,
    min_periods: Any = None,
    center: bool = False,
    *,
    on: Any = None,
    closed: Any = None,
    step: Any = None,
) -> Rolling:
    is_span = isinstance(window, SPANS)
    if not is_span and as_whole("window", window) < 1:
        raise NoKernel("the window has no rows")
    data, layout = rows_of(source)
    members, options = layout.members, {"center": center, "on": on, "closed": closed}
    if step is not None and (members or is_span or not 0 < as_whole("step", step) <= window):
        raise NoKernel("pandas skips the rows between these windows, or refuses the step")
    # pandas checks the options, but in groups it must not check the order of all the times.
    shell = data.rolling(ALL if members and is_span else window, min_periods, step=step, **options)
    if members and on is shell._on and members.keys.nlevels > 1 and on.name in members.keys.names:
        raise NoKernel("pandas may drop an on that has the name of a key")

    times = shell._on if is_span or on is not None else layout.times
    as_index = not members or source._settings[0].as_index  # which expanding and ewm ignore
    layout = Layout(on=on, times=times, step=step, members=members, as_index=as_index)
    placement = Placement(bool(center), *CLOSED[closed or "right"])
    least = (1 if is_span else window) if min_periods is None else min_periods
    skips = step not in (None, 1)
    windows = Moving(*bounded(window, placement, layout), least, members, center, skips)
    if not members:
        return Rolling(shell, windows, layout)
    opener = methodcaller("rolling", window, min_periods, **options)
    return Rolling(shell, windows, layout, opener=Reopening(opener, source, as_index))


def expanding(source: Any, /, min_periods: Any = 1) -> Expanding:
    data, layout = rows_of(source)
    windows = Moving(*bounded(None, Placement(), layout), min_periods or 0, layout.members)
    opener = methodcaller("expanding", min_periods)
    reopening = Reopening(opener, source if layout.members else None)
    return Expanding(opener(data), windows, layout, opener=reopening)


def ewm(
    source: Any,
    /,
    com: Any = None,
    span: Any = None,
    halflife: Any = None,
    alpha: Any = None,
    min_periods: Any = 0,
    adjust: bool = True,
    ignore_na: bool = False,
) -> ExponentialMovingWindow:
    try:
        decay = decay_of(alpha, span, halflife, com, adjust, ignore_na, min_periods)
    except (TypeError, ValueError) as error:  # pandas has the last word
        raise NoKernel(error) from None
    data, layout = rows_of(source)
    windows = Decaying(decay, layout.members)
    opener = methodcaller("ewm", com, span, halflife, alpha, min_periods, adjust, ignore_na)
    reopening = Reopening(opener, source if layout.members else None)
    # The shell is an expanding window, since pandas' own ewm makes an array as long as the data.
    return ExponentialMovingWindow(data.expanding(), windows, layout, opener=reopening)


@lru_cache(256, typed=True)
def decay_of(
    alpha: Any, span: Any, halflife: Any, com: Any, adjust: bool, ignore_na: bool, min_periods: Any
) -> Decay:
    rate = as_alpha(alpha, span, halflife, com)
    return as_decay(rate, adjust, ignore_na, max(min_periods or 0, 0))


def rows_of(source: Any) -> tuple[Data, Layout]:
    """As in pandas, the windows of groups have no column with the name of a key."""
    if not isinstance(source, Shelled):
        return source, Layout()
    data = source._data._selected_obj
    require_values(data)
    members = Members(source._settings[0])
    if len(data) != len(members.partition.codes):
        raise NoKernel("the number of rows has changed")
    layout = Layout(times=data.index, members=members)
    return data.drop(columns=[*members.keys.names], errors="ignore"), layout


WINDOWS = {kernel.__name__: Method(kernel) for kernel in (rolling, expanding, ewm)}
