"""A variable in a file, as the libraries present one, which counts the reads of its chunks."""

import numpy as np


class Variable:
    """With masked values it is as netCDF4's: a block has a mask only if it needs one."""

    def __init__(self, values, chunks=None):
        self.values, self.chunks = values, chunks
        self.shape, self.dtype, self.ndim = values.shape, values.dtype, values.ndim
        self.sizes = chunks or (1,) * values.ndim
        self.reads = np.zeros(
            [-(-n // c) for n, c in zip(self.shape, self.sizes, strict=True)], int
        )
        self.largest = 0  # of the reads, in values

    def __getitem__(self, index):
        found = self.values[index].copy()
        if index is ...:
            self.reads += 1
        elif found.size:
            pairs = zip(index, self.sizes, strict=True)
            self.reads[*(slice(cut.start // n, -(-cut.stop // n)) for cut, n in pairs)] += 1
        self.largest = max(self.largest, found.size)
        if np.ma.isMaskedArray(found) and not found.mask.any():
            return np.ma.array(found.data)
        return found

    def __array__(self, dtype=None, copy=None):
        return self[...]
