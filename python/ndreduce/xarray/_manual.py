"""What the docstrings of the methods after `.nr` are made of."""

from .._accessor.manual import Manual
from .._api.docstrings.glossary import documented, in_windows, of_several

GLOSSARY = (in_windows | documented | of_several).extended("""
Parameters
----------
dim : str, iterable of str, or ...
    The dimensions to reduce. None stands for all of them, or after groups for the grouped ones.
    Groups may take other dimensions with those, and ``...`` takes all.
skipna : bool
    Whether NaN is left out, as it is by default.
keep_attrs : bool
    Whether to copy the attributes. By default xarray's option decides, and those that are no longer
    true, such as the units of a variance, are dropped.
other : DataArray or Dataset
    The second variable, which is aligned by its labels. A NaN in either removes the pair. In a
    Dataset, each variable pairs with `other`, or with its namesake if that is a Dataset too.
x : DataArray or str
    The independent variable, or its name. By default it is the coordinate of `dim`, which must then
    be one dimension. Dates count in days since 1970.
weights : DataArray
    How many times each value counts: finite, and not negative.

Returns
-------
DataArray or Dataset
    As the data are, without the reduced dimensions. Groups add one for each of their keys.
""")
MANUAL = Manual(
    "xarray",
    GLOSSARY,
    'xr.DataArray([1.0, np.nan, 3.0, 7.0], {"time": xr.date_range("2030", periods=4)})',
    {
        **dict.fromkeys(("argmin", "argmax", "rank", "ffill", "bfill"), '("time")'),
        **dict.fromkeys(("cov", "corr"), "(-data)"),
        "interpolate_na": '("time")',
        "quantile": "(0.25)",
        "polyfit": '("time", 1)["polyfit_coefficients"]',
        "groupby": '("time.month").mean()',
        "groupby_bins": '("time.day", [0, 2, 4]).mean()',
        "resample": '(time="2D").mean()',
        "rolling": "(time=2).mean()",
        "cumulative": '("time").mean()',
        "rolling_exp": "(time=3).mean()",
        "coarsen": "(time=2).mean()",
        "weighted": "(data.time.dt.day).mean()",
    },
    {
        "rank": "array([ 1., nan,  2.,  3.])",
        "ffill": "array([1., 1., 3., 7.])",
        "bfill": "array([1., 3., 3., 7.])",
        "interpolate_na": "array([1., 2., 3., 7.])",
        "rolling_exp": "array([1.  , 1.  , 2.6 , 5.31])",
    },
)
