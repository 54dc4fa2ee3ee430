"""Arrays of numbers with twice a float's digits, each the sum of a high and a low part."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._core.dtypes import Array


@dataclass
class Wide:
    high: Array
    low: Array

    @staticmethod
    def of(values: Array) -> Wide:
        """Exactly, even of 64-bit integers."""
        if values.dtype.kind in "iu" and values.itemsize == 8:
            rest = values % 2048
            return exact_sum((values - rest).astype(float), rest.astype(float))
        high = values.astype(np.result_type(values, np.float64), order="C")
        return Wide(high, np.zeros_like(high))

    def __getitem__(self, index: Any) -> Wide:
        return Wide(self.high[index], self.low[index])

    def __setitem__(self, index: Any, value: Wide) -> None:
        self.high[index], self.low[index] = value.high, value.low

    def __add__(self, other: Wide) -> Wide:
        total = exact_sum(self.high, other.high)
        return exact_sum(total.high, total.low + (self.low + other.low))

    def __sub__(self, other: Wide) -> Wide:
        return self + Wide(-other.high, -other.low)

    def __mul__(self, other: Wide) -> Wide:
        product = exact_product(self.high, other.high)
        return Wide(product.high, product.low + (self.high * other.low + self.low * other.high))

    def __truediv__(self, count: int) -> Wide:
        divisor = np.asarray(count, self.high.dtype)
        quotient = self.high / divisor
        return Wide(quotient, (self - exact_product(quotient, divisor)).high / divisor)

    def sqrt(self) -> Wide:
        root = np.sqrt(self.high)
        return Wide(root, np.nan_to_num((self - exact_product(root, root)).high / (2 * root)))

    def scaled(self, exponent: Array) -> Wide:
        return Wide(
            np.asarray(np.ldexp(self.high, exponent)), np.asarray(np.ldexp(self.low, exponent))
        )

    def sum(self) -> Wide:
        """Along the first axis."""
        half, odd = divmod(len(self.high), 2)
        if not half:
            return self[0]
        total = (self[:half] + self[half : 2 * half]).sum()
        return total + self[-1] if odd else total


def exact_sum(a: Array, b: Array) -> Wide:
    """Knuth's."""
    total = a + b
    share = total - a
    return Wide(total, (a - (total - share)) + (b - share))


def exact_product(a: Array, b: Array) -> Wide:
    """Dekker's."""
    x, y, product = halves(a), halves(b), a * b
    error = (x.high * y.high - product) + x.high * y.low + x.low * y.high + x.low * y.low
    return Wide(product, error)


def halves(a: Array) -> Wide:
    big = a * (2 ** (np.finfo(a.dtype).nmant // 2 + 1) + 1)
    high = big - (big - a)
    return Wide(high, a - high)
