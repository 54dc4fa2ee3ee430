"""The suite of filters, against scipy.ndimage. table.py says how a benchmark is written."""

from functools import partial
from typing import Any

import numpy as np

from ...harness.cases import Array, Benchmark, Case, sample

IMAGE, SMALL_IMAGE, MOVIE, VOLUME = (1000, 1200), (500, 600), (60, 250, 250), (100, 110, 120)
SERIES = (1_000_000,)


def case(group: str, name: str, dtype: str, shape: tuple[int, ...], **options: Any) -> Case:
    return Case(group, name, lambda: {"a": sample(dtype, shape)}, options)


main, neighbour = partial(case, "filters"), partial(case, "neighbouring filters")


def disc(radius: int) -> Array:
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    return np.asarray(x**2 + y**2 <= radius**2)


def by_scipy(name: str, *arguments: Any, **options: Any) -> Any:
    from scipy import ndimage

    return getattr(ndimage, name)(*arguments, **options)


def benchmark(name: str, arguments: str, *cases: Case) -> Benchmark:
    call = f"{name}({arguments})"
    contenders = {"ndreduce": f"nr.{call}", "SciPy": f"scipy.ndimage.{call}"}
    oracle, helpers = f"by_scipy({name!r}, {arguments})", {"by_scipy": by_scipy, "disc": disc}
    return Benchmark(name, cases, contenders, oracle, helpers, needs="SciPy")


FILTERS = [
    benchmark(
        "median_filter",
        "a, size",
        main("image", "uint16", IMAGE, size=5),
        neighbour("image", "uint8", SMALL_IMAGE, size=3),
        neighbour("large window", "float32", (200, 250), size=25),
        neighbour("volume", "float32", (50, 60, 70), size=3),
    ),
    benchmark(
        "percentile_filter",
        "a, percentile, size",
        main("image", "float32", SMALL_IMAGE, percentile=20, size=7),
        neighbour("series", "float64", SERIES, percentile=8, size=601),
    ),
    benchmark(
        "maximum_filter",
        "a, size",
        main("image", "float32", IMAGE, size=8),
        neighbour("large window", "float64", IMAGE, size=101),
    ),
    benchmark(
        "minimum_filter",
        "a, footprint=disc(radius)",
        neighbour("disc", "uint8", SMALL_IMAGE, radius=5),
    ),
    benchmark(
        "uniform_filter",
        "a, size",
        main("movie", "float32", MOVIE, size=(1, 21, 21)),
        main("movie", "float64", MOVIE, size=(1, 21, 21)),
        main("image", "float64", IMAGE, size=25),
        neighbour("image", "float32", IMAGE, size=25),
        neighbour("large window", "float64", IMAGE, size=101),
        neighbour("volume", "float64", VOLUME, size=21),
        neighbour("volume", "float32", VOLUME, size=9),
        neighbour("series", "float64", SERIES, size=101),
    ),
]
