"""The accessor `.nr`."""

import xarray as xr

from .._accessor.attribute import NAME, install
from .._accessor.methods import stands_in_for
from .._accessor.stand_in import Method
from ._coarsen import coarsen
from ._coordinates import coords_of
from ._describe import Describing
from ._exponential import rolling_exp
from ._groups.stand_ins import groupby, groupby_bins, resample
from ._lines.extremes import LABELLING
from ._lines.fills import FILLS
from ._lines.ranks import RANKING
from ._manual import MANUAL
from ._pairs import Pairs
from ._reductions import REDUCTIONS
from ._rolling import MOVING, cumulative, rolling
from ._variables import Data, names_in
from ._weighted import weighted

OPENERS = {
    kernel.__name__: Method(kernel)
    for kernel in (
        groupby,
        groupby_bins,
        resample,
        rolling,
        cumulative,
        rolling_exp,
        coarsen,
        weighted,
    )
}


@stands_in_for(xr.DataArray, REDUCTIONS | MOVING | RANKING | FILLS | LABELLING | OPENERS, MANUAL)
class Accessor(Pairs, Describing):
    """The methods of a DataArray or Dataset, run by ndreduce's kernels. Any other goes to xarray.

    Examples
    --------
    >>> xr.DataArray([[1, 3], [2, 8]], dims=("site", "time")).nr.mean("time").values
    array([2., 5.])
    """


def clash(data: Data) -> str | None:
    """xarray gives all of these as attributes."""
    if NAME in coords_of(data).variables or NAME in data.dims or NAME in names_in(data):
        return f"a variable or dimension of that name, which [{NAME!r}] gives"
    return (
        f"an attribute of that name, which .attrs[{NAME!r}] gives" if NAME in data.attrs else None
    )


install(xr.DataArray, Accessor, clash)
install(xr.Dataset, Accessor, clash)
