"""A statistic gives the same result whichever others are asked for with it."""

import functools
import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support.containers.lazy import computed, never_computing
from support.contract.domains import groups_of, stream
from support.contract.kinds import FAR, lazy
from support.oracles.twins import sample

import ndreduce as nr
from ndreduce._core.table.row import Walk
from ndreduce._core.table.statistics import STATISTICS, offered

pytestmark = pytest.mark.usefixtures("native_only")

NAMES = (*offered(Walk.DESCRIBE), "p2.5", "p90")  # two percentiles, since they share a read


def in_groups(a, **options):
    return groups_of(len(a)).describe(a, **options)


def fused(a, stats, **options):
    """Each statistic has a call of its own, so it is the planner that brings them together."""
    return nr.fuse(lambda x: [nr.describe(x, stats=name, **options)[0] for name in stats])(a)


WAYS = {"describe": nr.describe, "groups": in_groups, "Accumulator": stream, "fuse": fused}
VALUES = {
    "floats": lambda shape: sample(shape, np.dtype("f8"), gaps=True),
    "wide integers": lambda shape: FAR + sample(shape, np.dtype("i8")),
    "complex": lambda shape: sample(shape, np.dtype("c16"), gaps=True),
    "durations": lambda shape: (FAR + sample(shape, np.dtype("i8"))).astype("m8[ns]"),
}


def suits(name, way, dtype, weighted):
    row = STATISTICS[name]
    has_state = all(part.reducer for part in row.parts)
    offers = {"Accumulator": Walk.STREAMS in row.walks, "fuse": has_state}.get(way, True)
    return offers and row.takes(dtype) and (row.takes_weights or not weighted)


def prepared(way, values, weighted, shape):
    """A function of some names, and each statistic's result when it is alone."""
    a = VALUES[values](shape)
    weights = np.arange(len(a)) % 4 / 3 if weighted else None
    call = functools.partial(WAYS[way], a, axis=0, skipna=True, weights=weights)
    names = [name for name in NAMES if suits(name, way, a.dtype, weighted)]
    return call, {name: call(stats=(name,))[0] for name in names}


every_case = pytest.mark.parametrize(
    ("way", "values", "weighted"),
    [
        (way, values, weighted)
        for way, values, weighted in itertools.product(WAYS, VALUES, (False, True))
        if values != "durations" or (way in ("describe", "groups") and not weighted)
    ],
)


def bits(result):
    return result.dtype, result.shape, result.tobytes()


def allowed_difference(name, alone, length):
    """Both results may be off by the bound in the docs."""
    if name in ("skew", "kurtosis"):
        return 2e-11 * (1 + abs(alone))
    ulps = {"var": 8, "prod": length}.get(name, 4)
    return 2 * ulps * np.spacing(abs(alone))


def assert_only_rounding_differs(name, found, alone, length):
    row = STATISTICS[name]
    if row.line or row.ignores_repeats or alone.dtype.kind not in "fc":
        assert bits(found) == bits(alone), name
        return
    assert (found.dtype, found.shape) == (alone.dtype, alone.shape), name
    finite = np.isfinite(alone)
    assert_array_equal(found[~finite], alone[~finite], name)
    allowed = allowed_difference(name, alone[finite], length)
    assert np.all(abs(found[finite] - alone[finite]) <= allowed), name


@every_case
def test_within_one_tile_no_company_changes_a_bit(way, values, weighted):
    """But groups of floats have a quicker walk for some companies, which adds in another order."""
    call, alone = prepared(way, values, weighted, (41, 3))
    for names in (*itertools.combinations(alone, 2), tuple(alone), tuple(alone)[::-1]):
        for name, found in zip(names, call(stats=names), strict=True):
            if (way, values, weighted) == ("groups", "floats", False):
                assert_only_rounding_differs(name, found, alone[name], 41)
            else:
                assert bits(found) == bits(alone[name]), f"{name} in {names}"


@every_case
@pytest.mark.parametrize("shape", [(50_003, 3), (13, 5_011)])
def test_across_tiles_company_changes_only_the_rounding(way, values, weighted, shape):
    """More statistics make for smaller tiles, and so for other partial sums."""
    call, alone = prepared(way, values, weighted, shape)
    for name, found in zip(alone, call(stats=tuple(alone)), strict=True):
        assert_only_rounding_differs(name, found, alone[name], shape[0])


@pytest.mark.parametrize("way", ["describe", "groups"])
@pytest.mark.parametrize("weighted", [False, True])
def test_all_together_on_dask(way, weighted):
    call, alone = prepared(way, "floats", weighted, (41, 3))
    with never_computing():
        together = call.func(lazy(*call.args), stats=tuple(alone), **call.keywords)
    for name, found in zip(alone, computed(together), strict=True):
        assert_only_rounding_differs(name, found, alone[name], 41)
