"""The stored form of an Accumulator.

Every release must open the files in samples/, so never write one again. For a new format, add
`pickle.dumps({name: accumulator(name) for name in FORMATS[version]}, 4)` under a new name.
"""

import contextlib
import copy
import itertools
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, note
from numpy.testing import assert_allclose
from support.arrays import pick, seeds
from support.oracles.descriptions import MOMENTS, STREAMED, assert_describes, bits
from support.processes import run_python

import ndreduce as nr
from ndreduce._streams.stored import VERSION

FOLDER = Path(__file__).parents[2] / "samples"
STEPS = np.array([0, 1, 4, 9, 16, 25, 3, 7, 2, 40, 11, 5])
FLOATS = np.transpose(
    [
        *(STEPS / 7, 1e9 + STEPS / 10, STEPS * 4e306, STEPS * 1e-300),
        *(np.where(STEPS % 2, np.nan, STEPS / 3), STEPS * np.nan),
    ]
)
INTEGERS = np.transpose([2**62 + STEPS * 1001, -(2**62) - STEPS * 1001, 2**57 * (STEPS - 20) + 1])

# Values and options. Between them, they use every field of every reducer that can be stored.
SAMPLES = {
    "floats": (FLOATS, {"axis": 0, "stats": STREAMED, "skipna": True}),
    "variance": (FLOATS, {"axis": -2, "stats": ("std", "var"), "skipna": True}),
    "integers": (INTEGERS, {"axis": 0, "stats": STREAMED}),
    "integer variance": (INTEGERS, {"axis": 0, "stats": ("var",)}),
    "integer sum": (INTEGERS.astype("u8"), {"axis": 0, "stats": ("sum",)}),
    "extremes": (STEPS > 3, {"stats": ("max", "min")}),
    "images": (np.uint8(np.outer(STEPS, range(6)).reshape(12, 2, 3)), {"axis": (0, 1)}),
    "singles": (np.float32(STEPS / 7), {}),
    "complex": (STEPS / 7 + 1j * STEPS[::-1], {"stats": MOMENTS}),
    "spoiled": (np.transpose([STEPS + np.inf, STEPS + np.nan]), {"axis": 0}),
    "empty": (np.empty((0, 2), "i2"), {"axis": 0}),
    "unused": (None, {"axis": 1, "skipna": True}),
}
NEWER = ("first", "last", "logsumexp", "norm")
NEWER_SAMPLES = {
    "newer floats": (FLOATS, {"axis": 0, "stats": ("mean", *NEWER), "skipna": True}),
    "newer integers": (INTEGERS, {"axis": 0, "stats": NEWER}),
    "newer complex": (STEPS / 7 + 1j * STEPS[::-1], {"stats": ("norm", "last", "first")}),
}
FORMATS = {1: [*SAMPLES], 2: [*NEWER_SAMPLES]}
SAMPLES |= NEWER_SAMPLES


def accumulator(name):
    array, options = SAMPLES[name]
    total = nr.Accumulator(**options)
    for batch in () if array is None else (array[:5], array[5:6], array[6:]):
        total.update(batch)
    return total


def opened(version):
    return pickle.loads((FOLDER / f"accumulators-{version}.pickle").read_bytes())


def assert_holds(total, array, options):
    with np.errstate(over="ignore", invalid="ignore"):
        result, wanted = total.result(), nr.describe(array, **options)
    assert [(x.dtype, x.shape) for x in result] == [(x.dtype, x.shape) for x in wanted]
    if set(result._fields) & {*NEWER}:
        for found, expected in zip(result, wanted, strict=True):
            assert_allclose(found, expected, 2e-15)
    elif array.dtype.kind == "c" or np.isinf(array).any():
        assert_allclose(result, wanted, 1e-15)
    else:
        assert_describes(result, array, options.get("axis"), skipna="skipna" in options, most=9)


@pytest.mark.parametrize(
    ("version", "name"), [(v, name) for v in range(1, VERSION + 1) for name in FORMATS[v]]
)
def test_a_stored_sample_opens_and_goes_on(version, name):
    total, (array, options) = opened(version)[name], SAMPLES[name]
    assert repr(total) == repr(nr.Accumulator(**options))
    assert accumulator(name).__getstate__()["version"] == version  # the oldest that will do
    if array is None:
        assert total.result().count == 0
        return
    assert_holds(total, array, options)
    total.update(array[:2])
    total.merge(accumulator(name))
    assert_holds(total, np.concatenate([array, array[:2], array]), options)


def weighted_accumulator(name):
    """A batch without weights, and then one whose weights are STEPS."""
    array, options = SAMPLES[name]
    total = nr.Accumulator(**options)
    total.update(array)
    total.update(array, weights=along_rows(STEPS, array))
    return total


def along_rows(weights, array):
    return weights.reshape(-1, *(1,) * (array.ndim - 1))


def assert_holds_weighted(total, name, times):
    """That many copies of the sample without weights, and one with them."""
    array, options = SAMPLES[name]
    weights = along_rows(np.r_[np.ones(times * len(array)), STEPS], array)
    with np.errstate(over="ignore"):
        wanted = nr.describe(np.concatenate([array] * (times + 1)), weights=weights, **options)
        for found, expected in zip(total.result(), wanted, strict=True):
            assert_allclose(found, expected, 1e-6 if found.dtype == "f4" else 1e-13, strict=True)


WEIGHTED = [name for name in SAMPLES if name not in ("empty", "unused")]


@pytest.mark.parametrize("name", WEIGHTED)
@np.errstate(over="ignore")  # one weighted norm is too large
def test_a_sample_stored_without_weights_takes_them(name):
    total, (array, _) = opened(1 if name in FORMATS[1] else 2)[name], SAMPLES[name]
    total.update(array, weights=along_rows(STEPS, array))
    assert total.__getstate__()["version"] == 2
    assert_holds_weighted(total, name, 1)


@pytest.mark.parametrize("name", WEIGHTED)
def test_a_sample_stored_with_weights_opens_and_goes_on(name):
    """The file was made with weighted_accumulator."""
    total = opened("2-weighted")[name]
    assert_holds_weighted(total, name, 1)
    earlier = accumulator(name)
    earlier.merge(total)
    assert_holds_weighted(earlier, name, 2)


@pytest.mark.parametrize(
    ("version", "weighted"), [(1, True), (2, False), (2, "yes")], ids=["old", "denied", "no flag"]
)
def test_a_wrong_mark_of_weights_is_refused(version, weighted):
    stored = weighted_accumulator("singles").__getstate__()
    stored["version"], stored["summary"]["weighted"] = version, weighted
    with pytest.raises(ValueError, match="malformed"):
        nr.Accumulator().__setstate__(stored)


def test_the_samples_use_every_field_of_the_first_format():
    used, written = set(), set()
    for name, total in opened(1).items():
        if SAMPLES[name][0] is not None:
            states = total.__getstate__()["summary"]["states"]
            used |= {field for field, data in states.items() if np.frombuffer(data, "<f8").any()}
            written |= {*accumulator(name).__getstate__()["summary"]["states"]}
    assert {field.replace("'", "") for field in used} == {f.replace("'", "") for f in written}
    assert {field.partition(".")[0] for field in used} == {
        *("sum", "variance", "shape", "min", "max", "sum'", "variance'")
    }


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
@pytest.mark.parametrize("name", SAMPLES)
def test_a_round_trip_keeps_every_bit(name, protocol):
    total = accumulator(name)
    back = pickle.loads(pickle.dumps(total, protocol))
    with np.errstate(all="ignore"):
        assert bits(back.result()) == bits(total.result())
    assert back.__getstate__() == total.__getstate__()


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_is_independent(duplicate):
    total = accumulator("singles")
    other = duplicate(total)
    other.update([1.0])
    assert (total.result().count, other.result().count) == (12, 13)


def test_a_pickle_names_only_the_public_class():
    data = pickle.dumps([*map(accumulator, SAMPLES)], 3)
    names = [name for code, name, _ in pickletools.genops(data) if code.name == "GLOBAL"]
    assert names == ["ndreduce Accumulator"]


def test_every_cpu_target_stores_the_same_bytes():
    code = """
        import pickle

        array = np.random.default_rng(0).normal(1e3, 1, (3, 70, 11))
        total = nr.Accumulator(0, stats=("mean", "skew", "min", "max"))
        for batch in array:
            total.update(batch)
        print(pickle.dumps(total).hex())
    """
    assert len({run_python(code, NDREDUCE_ISA=isa) for isa in nr.build_info()["isas"]}) == 1


class Altered:
    """Pickles as an Accumulator, with one stored entry replaced, or removed by `...`."""

    def __init__(self, path, value):
        self.stored = {"": accumulator("floats").__getstate__()}
        *parents, last = ["", *path.split()]
        place = self.stored
        for parent in parents:
            place = place[parent]
        place[last] = value
        if value is ...:
            del place[last]

    def __reduce__(self):
        return nr.Accumulator, (), self.stored[""]


def numbers(value):
    return np.full(FLOATS.shape[1], value, "<f8").tobytes()


def test_a_newer_format_is_refused():
    with pytest.raises(ValueError, match=f"format {VERSION + 1}.*upgrade ndreduce"):
        pickle.loads(pickle.dumps(Altered("", {"version": VERSION + 1})))


MALFORMED = {
    "": [{}, [1], "text"],
    "version": [..., 0, "1", True, None],
    "axis": [..., None, "0", 2, (0, 1)],
    "stats": [..., (), ("mean",), ("median",), 3],
    "skipna": [..., "no"],
    "summary": [..., {}, 3],
    "summary dtype": [..., "object", "f8", "complex128", "nonsense", None],
    "summary dtypes": [(), None, "float64", ("int8",), ("float64", "object")],
    "summary shape": [..., (5,), (-1,), (2**40, 2**40), None],
    "summary reduced": [..., 0, 2, -1, 2**70, "1"],
    "summary filled": [..., False, "yes"],
    "summary states": [..., {}, None],
    "summary states sum.high": [..., b"", numbers(1)[:-1], numbers(1) * 2, "text"],
    "summary states sum.unknown": [numbers(1)],
    "summary states sum.count": [*map(numbers, (-1, 0.5, 1e19, np.nan, np.inf))],
    "summary states shape.scale": [*map(numbers, (0, 3, -1, np.nan, np.inf))],
}


@pytest.mark.parametrize("path", MALFORMED)
def test_a_malformed_one_is_refused(path):
    for value in MALFORMED[path]:
        with pytest.raises(ValueError, match="stored Accumulator is malformed"):
            pickle.loads(pickle.dumps(Altered(path, value)))


def test_an_alteration_that_fits_is_accepted():
    total = pickle.loads(pickle.dumps(Altered("summary dtype", "float32")))
    with np.errstate(all="ignore"):
        assert total.result().mean.dtype == "f4"


@pytest.mark.parametrize("dtypes", [("u2", "i2", "f2"), ("u1", "i1", "f2"), ("u2", "i1", "f4")])
def test_the_dtype_does_not_depend_on_the_order_of_batches_or_on_storing(dtypes):
    for batches in itertools.permutations(np.ones(1, dtype) for dtype in dtypes):
        total = nr.Accumulator()
        for batch in batches:
            total.update(batch)
            total = pickle.loads(pickle.dumps(total))
        assert bits(total.result()) == bits(nr.describe(np.concatenate(batches)))


@pytest.mark.parametrize("axis", [None, 0, (), (1, 63)])
def test_the_most_dimensions(axis):
    array = np.arange(4.0).reshape(2, *(1,) * 62, 2)
    total = nr.Accumulator(axis)
    total.update(array)
    total = pickle.loads(pickle.dumps(total))
    assert bits(total.result()) == bits(nr.describe(array, axis))
    total.merge(total)
    assert (total.result().max == array.max(axis)).all()


ODD_NUMBERS = (
    0.0,
    -0.0,
    1,
    -1,
    0.5,
    5e-324,
    2.0**31,
    2.0**62,
    1e308,
    -1e308,
    np.inf,
    -np.inf,
    np.nan,
)
ODD_VALUES = (
    *(None, True, False, 0, 1, -1, 2, 63, 64, 65, 10**6, 2**31, -(2**31), 2**64, 1.0, np.nan),
    *("", "int8", "bool", "complex64", b"", (), (0,), (-1,), (1,) * 65, (0, 2**62), ("norm",), {}),
)


def places(stored):
    """Each dict and key, at any depth."""
    for key, value in stored.items():
        yield stored, key
        if isinstance(value, dict):
            yield from places(value)


def damaged(rng, value):
    if not isinstance(value, bytes) or not value or rng.random() < 0.1:
        return pick(rng, ODD_VALUES)
    if rng.random() < 0.3:
        return rng.bytes(len(value))
    data = np.frombuffer(value, "<f8").copy()
    data[rng.integers(len(data))] = pick(rng, ODD_NUMBERS)
    return data.tobytes()


@given(seeds)
def test_any_damage_is_refused_or_leaves_one_that_works(seed):
    rng = np.random.default_rng(seed)
    name = pick(rng, FORMATS[pick(rng, [*FORMATS])])
    intact = accumulator(name)
    stored = intact.__getstate__()
    for place, key in [*places(stored)]:
        original = place[key]
        place[key] = damaged(rng, original)
        note(f"{name}: {key} = {place[key]!r}")
        total = nr.Accumulator()
        try:
            total.__setstate__(stored)
        except ValueError as error:
            assert "malformed" in str(error) or "upgrade" in str(error)
        else:
            with np.errstate(all="ignore"):
                total.result(ddof=1)
                total.merge(copy.copy(total))
                with contextlib.suppress(ValueError):  # it may no longer fit
                    total.merge(intact)
                total.result(min_count=1)
        place[key] = original


def test_a_signalling_nan_for_a_count_is_refused_without_a_warning():
    stored = accumulator("integer variance").__getstate__()
    place, key = next((place, key) for place, key in places(stored) if key == "variance.count")
    place[key] = np.full(len(place[key]) // 8, 0x7FF0_0000_0000_0001, "<u8").tobytes()
    with pytest.raises(ValueError, match="malformed"):
        nr.Accumulator().__setstate__(stored)
