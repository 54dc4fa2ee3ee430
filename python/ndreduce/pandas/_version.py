"""Which pandas this is."""

import pandas as pd

VERSION = tuple(map(int, pd.__version__.split(".")[:2]))
IS_PANDAS_2 = VERSION < (3, 0)
