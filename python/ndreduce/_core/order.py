"""What can be asked of the order kernels. The numbers are those of pyx/base/order.pxd."""

from typing import Any, NamedTuple

import numpy as np

from .dtypes import FLOAT64, Array, DType

QUANTILES, DEVIATION, CLIPPED, RANK = range(4)
LINEAR, LOWER, HIGHER, MIDPOINT, NEAREST, PLOTTED, INVERTED, AVERAGED, CLOSEST = range(9)


class Method(NamedTuple):
    rule: int
    alpha: float = 0
    beta: float = 0

    @property
    def is_discrete(self) -> bool:
        return self.rule in (LOWER, HIGHER, NEAREST, INVERTED, CLOSEST)


METHODS = {
    "inverted_cdf": Method(INVERTED),
    "averaged_inverted_cdf": Method(AVERAGED),
    "closest_observation": Method(CLOSEST),
    "interpolated_inverted_cdf": Method(PLOTTED, 0, 1),
    "hazen": Method(PLOTTED, 1 / 2, 1 / 2),
    "weibull": Method(PLOTTED, 0, 0),
    "linear": Method(LINEAR),
    "median_unbiased": Method(PLOTTED, 1 / 3, 1 / 3),
    "normal_unbiased": Method(PLOTTED, 3 / 8, 3 / 8),
    "lower": Method(LOWER),
    "higher": Method(HIGHER),
    "midpoint": Method(MIDPOINT),
    "nearest": Method(NEAREST),
}


class Clipping(NamedTuple):
    lower: float = 0  # in units of the spread
    upper: float = 0
    rounds: int = -1  # or no limit
    about_mean: bool = False
    by_deviation: bool = False
    readmits: bool = False  # the last bounds alone count
    ddof: float = 0


class Question(NamedTuple):
    subject: int = QUANTILES
    q: Array = np.array([0.5])  # float64, ascending
    method: Method = Method(LINEAR)
    clipping: Clipping = Clipping()
    skipna: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        """An array can come out of a pickle unaligned."""
        return restored, (self.q.tolist(), self._asdict() | {"q": None})

    @property
    def answers(self) -> int:
        """For each slice."""
        return {QUANTILES: len(self.q), CLIPPED: 3}.get(self.subject, 1)

    def key_dtype(self, values: DType, result: DType) -> DType:
        """The narrowest that the kernels take, and that loses nothing."""
        rounds = self.subject == DEVIATION and values.kind == "f" and result == FLOAT64
        if values.kind in "iu" and values.itemsize == 8 and self.subject != CLIPPED:
            return np.dtype(f"{values.kind}8")
        return FLOAT64 if rounds else np.result_type(values, np.float32)


def restored(q: list[float], fields: dict[str, Any]) -> Question:
    return Question(**fields)._replace(q=np.array(q))


MEDIAN = Question()
