"""describe, along dimensions or in groups."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import xarray as xr

from .._api.results import STATS, Names, as_names
from .._core.faults import NoKernel
from .._core.table.row import Statistic, Walk
from .._core.table.statistics import rows_of
from ._coordinates import data_variables
from ._domains import Along
from ._jobs import Labelled, drop_outdated, keeps, remainder
from ._manual import GLOSSARY
from ._variables import DATES, NUMBERS, Dims, values_of, without


class Describing(Labelled):
    @GLOSSARY
    def describe(
        self,
        dim: Dims = None,
        *,
        stats: Names = STATS,
        ddof: float = 0,
        skipna: bool | None = None,
        min_count: int = 0,
        keep_attrs: bool | None = None,
    ) -> xr.Dataset:
        """Several statistics over some dimensions, or of each group, in one read.

        Parameters
        ----------
        skipna : bool
            Whether NaN and NaT are left out, as they are by default.

        Returns
        -------
        Dataset
            It has a variable for each statistic. For a Dataset, they are named
            "variable_statistic".

        See Also
        --------
        ndreduce.describe : The rules for empty slices, dates and positions.

        Examples
        --------
        >>> data = xr.DataArray([[1.0, 3.0], [5.0, np.nan]], dims=("site", "time"))
        >>> found = data.nr.describe("time", stats=("count", "mean"))
        >>> found["count"].values, found["mean"].values
        (array([2, 1]), array([2., 5.]))
        """
        data, rows = self._data, rows_of(as_names(stats, Walk.DESCRIBE))
        domain, single = self._domain(dim), isinstance(data, xr.DataArray)
        coords, variables = domain.coords(data), {}
        skipna = skipna is None or bool(skipna)
        options = {"ddof": ddof, "skipna": skipna, "min_count": min_count or 0}
        for name, variable in data_variables(data).items():
            label = None if single else name
            if label in coords.variables:  # it is a key
                continue
            if not single and domain.leaves(variable):
                variables[label] = variable.copy(deep=False)
                continue
            try:
                results = in_one_read(name, variable, domain, rows, options)
            except NoKernel:
                results = one_by_one(self._of_only(label, domain), label, domain, rows, options)
            for row, result in results.items():
                result.attrs = variable.attrs if keeps(keep_attrs) else {}
                drop_outdated(result, row.same_units, keep_attrs, is_hosts=False)
                variables[row.name if single else f"{label}_{row.name}"] = result
        return coords.as_dataset(
            variables, data.attrs if keeps(keep_attrs) and not single else None
        )

    def _of_only(self, label: Hashable, domain: Along) -> Describing:
        """The same stand-in, for one variable of a Dataset."""
        if label is None:
            return self
        data = remainder(self._data, without(self._data.data_vars, [label]), domain.dims)
        return type(self)(data, *self._settings, opener=self._opener)


def in_one_read(
    name: Hashable,
    variable: xr.Variable,
    domain: Along,
    rows: Sequence[Statistic],
    options: dict[str, Any],
) -> dict[Statistic, xr.Variable]:
    def compute(source: Any, axes: tuple[int, ...], values: Any) -> Any:
        return source.describe(values, axes, stats=[row.name for row in rows], **options)

    dtype = values_of(variable, NUMBERS + DATES).dtype
    for row in rows:
        if not row.takes(dtype):
            raise TypeError(f"{name!r} holds {dtype}, which has no {row.name}")
    results = domain.reduce(compute, variable, kinds=NUMBERS + DATES, rows=rows)
    return dict(zip(rows, results, strict=True))


def one_by_one(
    stand_in: Describing,
    label: Hashable,
    domain: Along,
    rows: Sequence[Statistic],
    given: dict[str, Any],
) -> dict[Statistic, xr.Variable]:
    """For what only xarray can do. In a Dataset, it leaves out a statistic that text lacks."""
    options = {} if given["skipna"] else {"skipna": False}
    options |= {"min_count": given["min_count"]} if given["min_count"] else {}
    results = {}
    for row in rows:
        if not hasattr(type(stand_in), row.name):
            raise TypeError(f"describe has no {row.name} of what only xarray can reduce")
        own = options | ({"ddof": given["ddof"]} if row.takes_ddof else {})
        own = {} if row.of_truth else own
        found = getattr(stand_in, row.name)(**domain.as_option(), **own)
        if isinstance(found, dict):
            raise TypeError(f"describe has no {row.name} of this input over several dimensions")
        if isinstance(found, xr.DataArray) or label in found:
            results[row] = (found if label is None else found[label]).variable
    return results
