"""The arrays that are reduced. They are made on demand, and are the same in every run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Axis = int | tuple[int, ...] | None


@dataclass(frozen=True)
class Case:
    group: str  # means are taken within a group
    name: str
    inputs: Callable[[], dict[str, Array]]  # by the names that expressions use
    constants: Mapping[str, Any]  # likewise: axis, window...


@dataclass(frozen=True)
class Benchmark:
    title: str
    cases: Sequence[Case]
    contenders: Mapping[str, str]
    oracle: str | None = None  # a NumPy expression, where NumPy is not a contender
    helpers: Mapping[str, Any] = field(default_factory=dict)  # more names for the expressions
    convert: Callable[[Any], Any] = lambda array: array  # each input, before the timing
    floor: float = 0  # the oracle's absolute error, for results that may be near zero
    needs: str | None = None  # a library without which not even ours can run


def sample(dtype: str, shape: tuple[int, ...], seed: int = 0) -> Array:
    random = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "f":
        return random.normal(10, 2, shape).astype(dtype, copy=False)
    limits = np.iinfo(dtype)
    low, high = max(limits.min, -(10**9)), min(limits.max, 10**9)
    return random.integers(low, high, shape, np.dtype(dtype), endpoint=True)


def group(
    title: str,
    *rows: tuple[str, str, tuple[int, ...], Axis],
    view: Callable[[Array], Array] = np.asarray,
) -> list[Case]:
    """A case with one input, `a`, for each name, dtype, shape and axis."""

    def case(name: str, dtype: str, shape: tuple[int, ...], axis: Axis) -> Case:
        return Case(title, name, lambda: {"a": view(sample(dtype, shape))}, {"axis": axis})

    return [case(*row) for row in rows]


def with_nan(case: Case) -> Case:
    """The same case with a tenth of its values missing, at random."""

    def inputs() -> dict[str, Array]:
        arrays, random = case.inputs(), np.random.default_rng(1)
        for array in arrays.values():
            array[random.random(array.shape) < 0.1] = np.nan
        return arrays

    return replace(case, inputs=inputs)


LARGE = group(
    "large float",
    ("middle axis", "float64", (1024, 10, 1024), 1),
    ("flat", "float64", (10_000_000,), None),
    ("flat", "float32", (20_000_000,), None),
    ("rows", "float64", (4000, 2500), 1),
    ("columns", "float64", (4000, 2500), 0),
    ("short rows", "float64", (3_000_000, 3), 1),
    ("narrow columns", "float64", (3_000_000, 3), 0),
    ("channels", "float32", (64, 64, 56, 56), (0, 2, 3)),
)
EXTRA = [
    *group(
        "extra",
        ("middle axis", "float32", (1024, 10, 1024), 1),
        ("rows", "float32", (4000, 2500), 1),
        ("columns", "float32", (4000, 2500), 0),
        ("short rows", "float32", (3_000_000, 3), 1),
        ("narrow columns", "float32", (3_000_000, 3), 0),
    ),
    *group("extra", ("Fortran order", "float64", (4000, 2500), 1), view=np.asfortranarray),
    *group("extra", ("stepped view", "float64", (4000, 2500), 1), view=lambda a: a[:, ::2]),
    *group("rows a page apart", ("columns", "float32", (16384, 1024), 0)),
]
SMALL = group(
    "small",
    ("in cache", "float64", (32_768,), None),
    ("tiny", "float64", (100,), None),
)
INTEGER = group(
    "integer",
    ("images", "uint8", (128, 224, 224, 3), (0, 1, 2)),
    ("stack", "int16", (100, 512, 512), 0),
    ("flat", "int64", (10_000_000,), None),
)
LOGITS = group("logits", ("rows", "float32", (512, 32_000), 1))
PAIRS = [
    Case(
        "two arrays",
        name,
        lambda: {"a": sample("float64", (4000, 2500)), "b": sample("float64", (4000, 2500), 1)},
        {"axis": axis},
    )
    for name, axis in (("all values", None), ("columns", 0), ("rows", 1))
]

SERIES, WINDOWS = 5_000_000, (20, 1000)


def moving(name: str, dtype: str, shape: tuple[int, ...], *windows: int) -> list[Case]:
    (case,) = group("moving", (name, dtype, shape, 0))
    return [replace(case, constants={"window": size, "min_count": size // 2}) for size in windows]


MOVING = [
    *moving("series", "float64", (SERIES,), *WINDOWS),
    *moving("columns", "float64", (SERIES // 1000, 1000), *WINDOWS),
]
MOVING += [replace(with_nan(case), name=f"{case.name}, 10% NaN") for case in MOVING]
MOVING_FORMS = [
    *moving("series", "float64", (SERIES + 1,), 5, 251, 3001),
    *moving("series", "float32", (SERIES + 1,), 5, 61, 1001),
    *moving("series in the cache", "float64", (200_001,), 21),
]

POOLING = Case(
    "pooling",
    "feature maps",
    lambda: {"a": sample("float32", (16, 64, 112, 112))},
    {"window": 3, "stride": 2},
)
UNPOOLING = replace(
    POOLING, inputs=lambda: {**POOLING.inputs(), "source": sample("float32", (16, 64, 55, 55), 1)}
)
