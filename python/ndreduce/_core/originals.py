"""NumPy as it was at import. After `np.std = nr.std`, its own name would lead back to us."""

from types import SimpleNamespace

import numpy as np

NUMPY = SimpleNamespace(**vars(np) | {"ma": np.ma})
