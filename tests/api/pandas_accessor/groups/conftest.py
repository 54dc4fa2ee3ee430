import numpy as np
import pytest


@pytest.fixture
def trades():
    pd = pytest.importorskip("pandas")
    columns = {
        "k": [1, 2, 1, 2, 1, 2],
        "kind": pd.Categorical([*"aabbab"], [*"abc"]),
        "word": [*"xyxyzz"],
        "x": np.arange(6.0),
    }
    times = pd.date_range("2020", periods=6, freq="17h", name="t")
    return pd.DataFrame(columns, times).iloc[[3, 0, 5, 1, 4, 2]]
