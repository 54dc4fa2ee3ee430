"""The rows of each window with any bounds, by their definition, and seeded windows."""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

import ndreduce as nr

from ..arrays import pick

CLOSED = ("right", "left", "both", "neither")


class Definition(NamedTuple):
    """The arguments of `rolling`, with codes for the groups. The times are numbers."""

    window: Any = None
    times: Any = None
    codes: Any = None
    center: bool = False
    closed: str = "right"

    def prepared(self):
        groups = None if self.codes is None else nr.groupby(self.codes, size=self.codes.max() + 2)
        options = {"center": self.center, "closed": self.closed}
        return nr.rolling(self.window, times=self.times, groups=groups, **options)

    def places(self, place, length):
        """Of the window of one place, and how far beyond the last of them a count would end."""
        codes = np.zeros(length, int) if self.codes is None else self.codes
        members = np.flatnonzero((codes == codes[place]) & (codes >= 0))
        rows = np.arange(len(members)) - members.searchsorted(place)
        left, right = self.closed in ("left", "both"), self.closed in ("right", "both")
        if self.times is not None:
            return members[self.in_span(members, place, rows, left, right)], 0
        last = ((self.window - 1) // 2 if self.center else 0) - (not right)
        first = -length if self.window is None else last + (not right) - self.window + 1 - left
        chosen = (first <= rows) & (rows <= last)
        return members[chosen], last - rows[chosen].max(initial=-length)

    def in_span(self, members, place, rows, left, right):
        times = self.times[members]
        if len(times) < 100:  # which is slow but exact. Long samples have whole numbers
            times = np.array([*map(Fraction, times.tolist())], object)
        if not len(times):
            return rows > 0
        later = 2 * (times - times[rows == 0]) * (-1 if times[-1] < times[0] else 1)
        span = np.inf if self.window is None else self.window
        low, high = (-span, span) if self.center else (-2 * span, 0)
        after_start = (later >= low if left else later > low) | (right & (rows >= 0))
        before_stop = later <= high if right else later < high
        return (after_start & before_stop & (self.center | (rows <= 0))).astype(bool)


def irregular_times(rng, length):
    """About one apart, with ties, and a few long pauses."""
    return np.cumsum(rng.integers(0, 3, length) + 3000 * (rng.random(length) < 0.0005))


def random_codes(rng, length):
    """A few scattered groups with strays, skewed ones, or sorted runs."""
    few, skewed = rng.integers(-1, 3, length), np.minimum(rng.zipf(1.5, length), 999)
    return pick(rng, (few, skewed, np.sort(skewed)))


def random_definition(rng, length, windows=(1, 2, 5, 100, 3000, 30_000, None)):
    window = pick(rng, windows)
    return Definition(
        window,
        irregular_times(rng, length) * pick(rng, (1, -1)) if rng.random() < 0.6 else None,
        random_codes(rng, length) if rng.random() < 0.5 else None,
        bool(window and rng.random() < 0.3),
        pick(rng, ("right", *CLOSED)),
    )
