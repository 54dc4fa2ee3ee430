"""Random keys for xarray's groupby, in all its spellings, for the data of xarrays.py."""

from operator import methodcaller

import numpy as np
import pandas as pd
from xarray.groupers import (
    BinGrouper,
    SeasonGrouper,
    SeasonResampler,
    TimeResampler,
    UniqueGrouper,
)

from ..effort import examples
from .xarrays import DTYPES, pick, random_data, some_options, variables_of

EITHER = (True, False)
NAMES = ("shift", "time.month", "time.season", "region", "lat", "zone", "crop", "sown")
LAZY = ("shift", "region", "zone")  # the labels that may be chunked
few = examples(1 / 15)  # xarray's own side is slow
several = examples(2 / 15)


def data_with_keys(rng, dtypes=DTYPES):
    """Also with labels that are text, objects and dates, some of them missing."""
    data = random_data(rng, dtypes, partial=False)
    sown = np.array(["2000-03", "NaT", "1999-10", "2000-03"], "M8[s]")
    return data.assign_coords(
        zone=("lat", np.resize([*"bab"], data.sizes["lat"]), {"source": "atlas"}),
        crop=("lon", np.resize(np.array(["rye", "oat", None], object), data.sizes["lon"])),
        sown=("lon", sown[: data.sizes["lon"]]),
    )


def some_bins(rng, *choices):
    options = some_options(rng, right=EITHER, include_lowest=EITHER, labels=([*"zyx"],))
    return BinGrouper(pick(rng, *choices), **options)


def known_groupers(rng):
    """Those that know their groups without a look at the labels."""
    intervals = pd.IntervalIndex.from_tuples([(0, 1), (3, 4), (5, 6)])
    return {
        "shift": pick(rng, UniqueGrouper([2, 7, 0, 1]), some_bins(rng, [-1, 0, 2, 3])),
        "region": pick(
            rng,
            UniqueGrouper(np.array([4.0, 1.0])),
            some_bins(rng, [0, 1, 2, 4], [-np.inf, 1.0, 3.0, np.inf]),
            BinGrouper(intervals),
        ),
        "zone": UniqueGrouper([*"bca"]),
    }


def some_groupers(rng):
    """A mapping from two or three names."""
    seasons = ["DJF", "MAM", "JJA", "SON"]
    choices = known_groupers(rng) | {
        "time": pick(
            rng,
            TimeResampler(pick(rng, "MS", "20D"), **some_options(rng, closed=("left", "right"))),
            SeasonGrouper(seasons),
            SeasonResampler(seasons, drop_incomplete=False),
        ),
        "lat": pick(rng, UniqueGrouper(), some_bins(rng, 3)),
        "lon": some_bins(rng, 3),
        "time.month": UniqueGrouper(),
    }
    names = rng.permutation([*choices])[: rng.integers(2, 4)].tolist()
    return {name: choices[name] for name in names}


def several_keys(rng):
    """A call of groupby."""
    names, groupers = rng.permutation(NAMES)[: rng.integers(2, 4)].tolist(), some_groupers(rng)
    return pick(
        rng,
        methodcaller("groupby", pick(rng, list, tuple)(names)),
        methodcaller("groupby", groupers),
        methodcaller("groupby", **groupers),
    )


def some_heat():
    data = data_with_keys(np.random.default_rng(3), ("f8",))
    return variables_of(data).popitem()[1].rename("heat").transpose("time", "lat", "lon")


def in_memory(data):
    return data.compute(scheduler="synchronous")
