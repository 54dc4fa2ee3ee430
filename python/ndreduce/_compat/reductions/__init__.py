"""NumPy's reductions, such as sum and nanstd.

routing.py  where a reduction goes, by its container
bare.py     a reduction of a bare array, with its plan in plans.py
masked.py   of a masked array, or dates
hosts.py    of an object of pandas or xarray, to whose own method NumPy would hand it
"""
