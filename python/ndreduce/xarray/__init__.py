"""Importing this adds the accessor `.nr` to xarray's DataArray and Dataset."""

from . import _accessor  # noqa: F401

__all__: list[str] = []
