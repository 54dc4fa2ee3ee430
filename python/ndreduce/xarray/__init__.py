"""Importing this adds the accessor `.nr` to xarray's DataArray and Dataset."""

from . import _xarray  # noqa: F401

__all__: list[str] = []
