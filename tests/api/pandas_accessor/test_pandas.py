"""Each method of the accessor gives what pandas' own gives, and by a kernel."""

from operator import methodcaller

import numpy as np
import pytest
from support.arrays import pick

pd = pytest.importorskip("pandas", "3")  # pandas 2 has more faults of its own

from support.containers.frames import (  # noqa: E402
    BOTH,
    FLOATS,
    NULLABLE,
    PLAIN,
    TIMES,
    column,
    compare,
    frame,
    grouping,
    seeded,
    series_or_frame,
    some,
)

pytestmark = [
    pytest.mark.usefixtures("native_only"),
    pytest.mark.filterwarnings("ignore:assert_index_equal will check the 'freq'"),  # of columns
]

NUMBERS = PLAIN + NULLABLE
NO_BOOLEANS = [dtype for dtype in NUMBERS if not dtype.startswith("bool")]
INTERPOLATIONS = ["linear", "lower", "higher", "midpoint"]
SHARES = [0.5, 0.25, 1, [0.75, 0.0, 0.375], np.array([0.5])]
REDUCTIONS = {
    **{name: {} for name in ("count", "mean", "median", "min", "max", "skew", "kurt")},
    **{name: {} for name in ("any", "all", "idxmin", "idxmax")},
    **{name: {"min_count": [1, 3]} for name in ("sum", "prod")},
    **{name: {"ddof": [0, 2]} for name in ("var", "std", "sem")},
}


def dtypes_for(random, name, skipna=True):
    """Booleans and numbers together would make pandas give objects."""
    times = name in ("count", "min", "max", "mean", "median", "first", "last", "idxmin", "idxmax")
    families = [FLOATS, PLAIN[:-1], ["bool"]]
    families += [NO_BOOLEANS, NULLABLE[:-1]] if skipna else []
    families += (
        [["boolean"]] if skipna and not name.startswith("idx") else []
    )  # see docs/reference/pandas.md
    return pick(random, families + ([[pick(random, TIMES)]] if times else []))


def options_for(random, name):
    return some(random, **REDUCTIONS.get(name, {}), **({} if name == "count" else {"skipna": BOTH}))


@pytest.mark.parametrize("name", REDUCTIONS)
@seeded
def test_reductions(name, random):
    options = options_for(random, name)
    dtypes = dtypes_for(random, name, options.get("skipna", True))
    data = series_or_frame(random, dtypes, rows=5 if name == "prod" else None)
    if data.ndim == 2 and options.get("ddof") == 2 and {*dtypes} & {*NULLABLE}:
        options["ddof"] = 0  # or else a column of too few values goes to pandas
    if data.ndim == 2:
        options |= some(random, axis=[0, 1, "columns", None][: 3 if name == "prod" else 4])
    compare(data, methodcaller(name, **options))


@pytest.mark.parametrize("name", ["count", "sum", "min", "mean", "any", "median", "cummax"])
@seeded
def test_columns_of_every_kind_together(name, random):
    compare(frame(random, NUMBERS), methodcaller(name))


@pytest.mark.parametrize("interpolation", [*INTERPOLATIONS, "nearest"])
@seeded
def test_quantiles(interpolation, random):
    axis = pick(random, [0, 0, 1])
    dtypes = pick(random, [PLAIN[:-1], PLAIN[:-1] if axis else NO_BOOLEANS, [pick(random, TIMES)]])
    data = frame(random, dtypes) if axis else series_or_frame(random, dtypes)
    options = {"axis": 1} if axis else {}
    compare(
        data, methodcaller("quantile", pick(random, SHARES), interpolation=interpolation, **options)
    )


@pytest.mark.parametrize("name", ["cumsum", "cumprod", "cummin", "cummax"])
@seeded
def test_cumulative(name, random):
    dtypes = dtypes_for(random, name.removeprefix("cum"))
    options = some(random, skipna=BOTH, axis=[0, 1])
    mixed = not (options.get("axis") and {*dtypes} & {*NULLABLE})  # such rows become objects
    make = frame if options.get("axis") else series_or_frame
    data = make(random, dtypes, rows=5 if name == "cumprod" else None, mixed=mixed)
    compare(data, methodcaller(name, **options))


@pytest.mark.parametrize("name", ["cov", "corr"])
@seeded
def test_matrices(name, random):
    data = frame(random, NUMBERS)
    options = some(random, min_periods=[1, 4, 30])
    if name == "cov" and not data.isna().any(axis=None) and len(data) > 2:
        options |= some(random, ddof=[0, 2])
    compare(data, methodcaller(name, **options))


@pytest.mark.parametrize("name", ["cov", "corr", "corrwith"])
@seeded
def test_pairs(name, random):
    data = frame(random, NO_BOOLEANS, rows=12)
    options = some(random, min_periods=[1, 4, 30])
    if name == "corrwith":
        options |= some(random, axis=[0, 1])
    else:
        data = data.iloc[:, 0]
    index = data.axes[options.get("axis", 0)]
    other = column(random, len(index), pick(random, NUMBERS), 0.2).set_axis(index)
    other = pick(random, [other, other.iloc[::-2]])
    compare(data, methodcaller(name, other, **options))


@pytest.mark.parametrize(
    ("dtypes", "axis"), [(PLAIN, 0), (NUMBERS, 0), (FLOATS, 1), (PLAIN[:-1], 1), (["Int64"], 1)]
)
@seeded
def test_corrwith_a_frame(dtypes, axis, random):
    """Without ties, since of equal values pandas' correlation may be its rounding error."""
    data = frame(random, dtypes, rows=12, gaps=pick(random, [0, 0.2]), ties=False)
    other = pd.DataFrame(
        {i: column(random, 12, pick(random, dtypes), 0.1, False) for i in range(data.shape[1])}
    )
    other = other.set_axis(data.index).set_axis(data.columns, axis=1)
    other.attrs = pick(random, [{}, data.attrs, {"unit": "s"}])
    if random.random() < 0.5:
        other = other.iloc[::-1, ::-1].iloc[2:, : pick(random, [2, 9])].rename_axis(index="other")
    options = some(random, drop=BOTH, numeric_only=BOTH, min_periods=[30])
    if options.get("numeric_only"):
        other[pick(random, ["word", 100])] = "text"
    compare(data, methodcaller("corrwith", other, axis, **options), 1e-5)


@pytest.mark.parametrize("name", [*REDUCTIONS, "first", "last"])
@seeded
def test_groups(name, random):
    options = options_for(random, name)
    if name in ("min", "max", "first", "last"):
        options |= some(random, min_count=[1, 3])
    dtypes = dtypes_for(random, name, options.get("skipna", True))
    rows = 12 if name == "prod" else None
    data, group = grouping(random, series_or_frame(random, dtypes, rows=rows))
    compare(data, lambda each: getattr(group(each), name)(**options))


@pytest.mark.parametrize("interpolation", INTERPOLATIONS)
@seeded
def test_quantiles_of_groups(interpolation, random):
    picks = interpolation in ("lower", "higher")  # pandas then casts an empty group's NaN to int
    dtypes = pick(random, [FLOATS, NULLABLE[:-1] if picks else NO_BOOLEANS, [pick(random, TIMES)]])
    data, group = grouping(random, series_or_frame(random, dtypes))
    q = pick(random, SHARES)
    compare(data, lambda each: group(each).quantile(q, interpolation))
