"""The public functions, in a file for each family, and what they share.

routing.py       where a reduction that has NumPy's signature goes, by its container
dispatch.py      its path for a bare array
gappy.py         for a masked array, or dates
labelled.py      for pandas and xarray, where NumPy would call their own method
described.py     the path of describe, and of all that has its rules
selecting.py     the path of medians and quantiles
sliding.py       the path of every moving statistic
registry.py      the list of those, for fuse, and their compiled way in
signatures.py    what a type checker knows of results
description.py   the names that describe takes, and the named tuple that it gives
pickling.py      the places where pickles look for functions
command_line.py  python -m ndreduce, with reference.py to judge its errors
"""
