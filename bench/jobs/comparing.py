"""Check our result against the usual one: its values, and any labels and dtypes."""

from typing import Any

import numpy as np


def parts(result: Any) -> list[Any]:
    if isinstance(result, tuple | list):
        return [part for each in result for part in parts(each)]
    return [result]


def numbers(result: Any) -> Any:
    if hasattr(result, "detach"):
        result = result.double()
    return np.ma.filled(np.ma.asarray(np.asanyarray(result), float), np.nan)


def close(found: Any, wanted: Any, tolerance: float) -> bool:
    """The usual way's error is in proportion to its largest result."""
    allowed = tolerance * np.max(np.abs(wanted), initial=0, where=np.isfinite(wanted))
    return found.shape == wanted.shape and np.allclose(found, wanted, 0, allowed, True)


def same_table(found: Any, wanted: Any, tolerance: float) -> bool:
    import pandas as pd

    if type(found) is not type(wanted):
        return False
    if isinstance(wanted, pd.Series):
        found, wanted = found.to_frame(found.name), wanted.to_frame(wanted.name)
    for ours, usual in zip(found.axes, wanted.axes, strict=True):
        pd.testing.assert_index_equal(ours, usual, exact=True)
    for (_, ours), (_, usual) in zip(found.items(), wanted.items(), strict=True):
        if ours.dtype != usual.dtype:
            return False
        if usual.dtype.kind == "f":
            x, y = (each.to_numpy(float, na_value=np.nan) for each in (ours, usual))
            if not close(x, y, tolerance):
                return False
        elif not ours.equals(usual):
            return False
    return True


def same_array(found: Any, wanted: Any, tolerance: float) -> bool:
    """Of xarray. Lazy ones are computed."""
    if (found.dims, found.dtype.kind) != (wanted.dims, wanted.dtype.kind):
        return False
    if wanted.dtype.kind == "f":
        return found.coords.equals(wanted.coords) and close(found.values, wanted.values, tolerance)
    return bool(found.equals(wanted))


def compare(step: str, ours: Any, usual: Any, tolerance: float) -> None:
    for found, wanted in zip(parts(ours), parts(usual), strict=True):
        if hasattr(wanted, "iloc"):
            same = same_table(found, wanted, tolerance)
        elif hasattr(wanted, "coords") and hasattr(found, "coords"):
            same = same_array(found, wanted, tolerance)
        else:
            same = close(numbers(found), numbers(wanted), tolerance)
        if not same:
            raise SystemExit(f"{step}: ndreduce gives {found}, and the usual way {wanted}")
