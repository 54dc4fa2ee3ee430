"""What the docstrings of the methods after `.nr` are made of."""

from .._accessor.manual import Manual
from .._api.docstrings.glossary import documented, of_several

GLOSSARY = (documented | of_several).extended("""
Parameters
----------
axis : {0, 1, "index", "columns", None}
    0 gives a result for each column, 1 for each row, and None one for all the values.
skipna : bool
    Whether missing values are left out.
numeric_only : bool
    Whether to leave out the columns that are not numbers or booleans.

Raises
------
TypeError
    For data that have no kernel, since pandas has no such method to turn to.
""")
ARGUMENTS = {
    **dict.fromkeys(("agg", "aggregate", "transform"), '("mean")'),
    **dict.fromkeys(("nlargest", "nsmallest", "head", "tail"), "(2)"),
    "quantile": "(0.25)",
    "fillna": "(0.0)",
    "groupby": "([0, 1, 0, 1]).mean()",
    "resample": '("2D").mean()',
    "rolling": "(2).mean()",
    "expanding": "().mean()",
    "ewm": "(span=3).mean()",
}
DAYS = 'pd.date_range("2030", periods=4)'

SERIES = Manual(
    "pandas",
    GLOSSARY,
    f"pd.Series([1.0, 3.0, 3.0, 7.0], {DAYS})",
    ARGUMENTS | dict.fromkeys(("cov", "corr"), "(data**2)"),
)
FRAME = Manual(
    "pandas",
    GLOSSARY,
    f'pd.DataFrame({{"a": [1, 3, 3, 7], "b": [3, 3, 7, 2]}}, {DAYS})',
    ARGUMENTS
    | dict.fromkeys(("nlargest", "nsmallest"), '(2, "a")')
    | {"corrwith": '(data["a"])', "sort_values": '("b")', "pivot_table": '("b", "a")'},
)
GROUPED = ".groupby([0, 1, 0, 1])"
