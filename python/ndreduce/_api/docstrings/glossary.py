"""The parameters that many functions have. Those of one family are in its own file."""

from ..._core.table.row import Walk
from .statistics import bullets
from .template import Template

documented = Template("""
Parameters
----------
a : array_like
    The values. They may also be a masked array, a Dask array, or an object of pandas or xarray.
b : array_like
    The second variable, which pairs with `a` by position. Whichever of the two has just the shape
    of the reduced axes lies along those, and otherwise they broadcast.
x : array_like
    The independent variable.
y : array_like
    The dependent variable, which pairs with `x` by position. Whichever of the two has just the
    shape of the reduced axes lies along those, and otherwise they broadcast.
axis : int or tuple of int
    The axes to reduce. By default, all of them.
keepdims : bool, default False
    Whether the reduced axes stay in the result, with length 1.
dtype : dtype
    The dtype of the result, which is by default the one that NumPy gives. With a narrow floating
    dtype, only the result is rounded.
out : ndarray
    An array with the shape of the result, which is filled and returned.
where : array_like of bool, default True
    Only the values where this is true take part. It broadcasts to their shape.
ddof : float
    The divisor is the number of values less `ddof`. 1 gives the unbiased estimate of a variance.
skipna : bool
    Whether NaN is left out, as masked values always are.
min_count : int
    Where fewer values than this take part, a floating result is NaN.
weights : array_like
    How many times each value counts: finite, and not negative. The total weight takes the place of
    the number of values in a divisor, and a value of zero weight takes no part. Weights with just
    the shape of the reduced axes lie along those, and any others broadcast.
""")

# For the functions that give a result in the place of each value.
along_a_line = documented.extended("""
Parameters
----------
b : array_like
    The second variable, which pairs with `a` by position. A gap in either removes the pair.
    Whichever of the two has only one axis, of the length of `axis`, lies along that.
y : array_like
    The dependent variable, which pairs with `x` by position. A gap in either removes the pair.
    Whichever of the two has only one axis, of the length of `axis`, lies along that.
axis : int, default -1
    The axis to go along. A DataFrame has no default.
""")

through_all = documented.extended("""
Parameters
----------
axis : int
    The axis to go along. By default the array is flattened, in row-major order.
""")

in_windows = along_a_line.extended("""
Parameters
----------
window : int
    The number of places in each window. It may exceed the length of the axis.
min_count : int
    A window with fewer values than this, not counting gaps, gives NaN. It is from 1 to `window`,
    and by default is `window`.
center : bool
    Whether a window lies around its result, instead of ending there. A window of an even number
    of places then has one more before its result than after.
q : float
    The quantile, from 0 to 1. Between two values, it is interpolated linearly.
""")

# For describe, and for the methods that give one of its statistics. It goes on top of another.
of_several = Template(f"""
Parameters
----------
stats : str or sequence of str
    The names of the statistics, from these:

{bullets(Walk.DESCRIBE)}
    - "p0" to "p100": any percentile, such as "p90", or "p2.5", whose field is `p2_5`
ddof : float
    In var, std and sem, the variance divides by the number of values less `ddof`. The other
    statistics ignore it.
dtype : dtype
    The dtype of the floating results. Complex ones get its precision.
""")
