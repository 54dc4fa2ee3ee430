"""The rules of NumPy and numpy.ma, for the functions that have their signatures.

fallback.py     the one way to NumPy or a host, for what has no kernel
substitutes.py  what to call where NumPy's own function would be wrong
routing.py      where a reduction goes, by its container
reductions.py   a reduction of a bare array, with its plan in plans.py
masked.py       of a masked array, or dates
hosts.py        of an object of pandas or xarray, to whose own method NumPy would hand it
arguments.py    NumPy's rules for dtype, out and their kin; reports.py has its warnings

quantiles.py, average.py, cumulative.py and histogram.py have the rules of those families.
"""
