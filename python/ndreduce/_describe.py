"""Pickles name this module for the results of describe, and older ones for describe itself."""

from ._api.describe import describe
from ._api.description import description

__all__ = ["describe", "description"]
