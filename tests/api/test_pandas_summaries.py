"""agg, transform, describe and their kin give what pandas' own give, and by kernels."""

from operator import methodcaller

import numpy as np
import pytest

pd = pytest.importorskip("pandas", "3")  # pandas 2 has more faults of its own

from support.frames import (  # noqa: E402
    FLOATS,
    NULLABLE,
    PLAIN,
    TIMES,
    column,
    compare,
    frame,
    grouping,
    pick,
    seeded,
    series_or_frame,
    some,
)

pytestmark = pytest.mark.filterwarnings("ignore:assert_index_equal will check the 'freq'")

NUMBERS = PLAIN[:-1] + NULLABLE[:-1]
DATES = TIMES[:2]  # the spread of durations may differ by a tick
OF_DATES = ["count", "min", "max", "mean", "median"]
OF_NUMBERS = [*OF_DATES, "sum", "var", "std", "sem", "skew", "kurt", "any", "all"]
OF_GROUPS = ["first", "last", "size"]
PERCENTILES = [[0.125, 0.75], [1, 0, 1 / 32], np.array([0.5]), []]  # which dates hold exactly


def family(random, *more):
    """Some dtypes, and the statistics that they all have."""
    if random.random() < 0.2:
        return [*FLOATS, *TIMES], [*OF_DATES, *more]
    return pick(random, [FLOATS, PLAIN, NUMBERS, NULLABLE]), [*OF_NUMBERS, *more]


def several(random, choices, repeats=False):
    count = random.integers(1, 5 if repeats else min(len(choices), 4) + 1)
    return [choices[i] for i in random.choice(len(choices), count, repeats)]


def by_column(random, columns, names):
    has_lists = random.random() < 0.5
    return {
        label: (several if has_lists and random.random() < 0.7 else pick)(random, names)
        for label in several(random, columns)
    }


def columns_of(groups):
    return groups.first().columns.drop(["key", "index"], errors="ignore").tolist()


@pytest.mark.parametrize("form", ["name", "list", "dict", "named"])
@seeded
def test_agg_of_groups(form, random, native_only):
    dtypes, names = family(random, *OF_GROUPS)
    data, group = grouping(random, (frame if form == "dict" else series_or_frame)(random, dtypes))
    if form in ("name", "list"):
        call = methodcaller("agg", (pick if form == "name" else several)(random, names))
    elif group(data).ndim == 1:
        chosen = several(random, names, repeats=True)
        call = methodcaller("aggregate", **{f"r{i}": name for i, name in enumerate(chosen)})
    elif form == "dict":
        call = methodcaller("agg", by_column(random, columns_of(group(data)), names))
    else:
        labels = several(random, columns_of(group(data)), repeats=True)
        named = {f"r{i}": (label, pick(random, names)) for i, label in enumerate(labels)}
        call = methodcaller("agg", **named | {"c0": pd.NamedAgg("c0", pick(random, names))})
    compare(data, lambda each: call(group(each)))


@seeded
def test_positions_among_other_statistics(random, native_only):
    data, group = grouping(random, series_or_frame(random, NUMBERS, gaps=0))
    compare(data, lambda each: group(each).agg(["idxmax", "max", "idxmin"]))


@pytest.mark.parametrize("names", [OF_NUMBERS, OF_GROUPS, ["min"], ["sum", "std"], ["quantile"]])
@seeded
def test_transform(names, random, native_only):
    name = pick(random, names)
    dtypes = pick(
        random, [FLOATS, NUMBERS, *[TIMES] * (name in OF_DATES), *[PLAIN] * (name != "quantile")]
    )
    data, group = grouping(random, series_or_frame(random, dtypes))
    args = [0.75] if name == "quantile" else []
    options = some(random, **{"sum": {"min_count": [2]}, "std": {"ddof": [0]}}.get(name, {}))
    compare(data, lambda each: group(each).transform(name, *args, **options))


@pytest.mark.parametrize("name", ["size", "count"])
@seeded
def test_tallies_of_any_column(name, random, native_only):
    data = frame(random, NUMBERS)
    words = pd.Series(random.choice(["a", "b", None], len(data)), data.index)
    data.isetitem(0, words.astype(pick(random, [object, "str", "string", "category"])))
    data, group = grouping(random, pick(random, [data, data.iloc[:, 0]]))
    compare(data, lambda each: getattr(group(each), name)())
    compare(data, lambda each: group(each).agg([name]))


@seeded
def test_ohlc(random, native_only):
    data, group = grouping(random, series_or_frame(random, NUMBERS))
    compare(data, lambda each: group(each).ohlc())


@pytest.mark.parametrize("dtypes", [FLOATS, NUMBERS, FLOATS + DATES])
@seeded
def test_describe_of_groups(dtypes, random, native_only):
    data, group = grouping(random, series_or_frame(random, dtypes))
    options = some(random, percentiles=PERCENTILES)
    compare(data, lambda each: group(each).describe(**options))


@pytest.mark.parametrize("name", ["cov", "corr"])
@seeded
def test_pairs_in_groups(name, random, native_only):
    data, group = grouping(random, series_or_frame(random, NUMBERS, ties=False))
    options = some(random, min_periods=[1, 3, 30])
    if name == "cov" and not data.isna().any(axis=None):
        options |= some(random, ddof=[0])
    if group(data).ndim == 1:
        other = column(random, len(data), pick(random, NUMBERS), 0.2).set_axis(data.index)
        options["other"] = (
            other.iloc[::-2] if data.index.nlevels == 1 and random.random() < 0.5 else other
        )
    compare(data, lambda each: getattr(group(each), name)(**options))


@pytest.mark.parametrize("form", ["name", "list", "dict"])
@seeded
def test_agg(form, random, native_only):
    dtypes, names = family(random)
    data = series_or_frame(random, dtypes)
    if form != "dict":
        func = (pick if form == "name" else several)(random, names)
    elif data.ndim == 1:
        func = {f"r{i}": name for i, name in enumerate(several(random, names, repeats=True))}
    else:
        func = by_column(random, data.columns, names)
    compare(data, methodcaller("agg", func))


@seeded
def test_agg_of_rows_and_of_positions(random, native_only):
    data = frame(random, PLAIN[:-1], gaps=0)
    names = several(random, [*OF_NUMBERS, "idxmin", "idxmax"])
    compare(data, methodcaller("agg", names, **some(random, axis=[1])))


@pytest.mark.parametrize("dtypes", [FLOATS, NUMBERS, NUMBERS + DATES])
@seeded
def test_describe(dtypes, random, native_only):
    data = series_or_frame(random, dtypes)
    options = some(random, percentiles=PERCENTILES)
    if data.ndim == 2:
        options |= pick(random, [{}, {"include": "all"}, {"exclude": "int8"}, {"include": [float]}])
    compare(data, methodcaller("describe", **options))
