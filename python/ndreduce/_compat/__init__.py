"""The rules of NumPy and numpy.ma, for the functions that have their signatures.

fallback.py     the one way to NumPy or a host, for what has no kernel
substitutes.py  what to call where NumPy's own function would be wrong
arguments.py    NumPy's rules for dtype, out and their kin; reports.py has its warnings
levels.py       NumPy's rules for q and method
reductions/     the reductions, by their container

quantiles.py, average.py, cumulative.py and histogram.py have the rules of those families.
"""
