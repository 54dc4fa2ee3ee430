"""What the accessors for xarray and pandas share.

stand_in.py     what stands in for an object of the host's; start here
methods.py      makes its methods, each of which tries a kernel and then the host
manual.py       their docstrings
refusals.py     the checks that send a call to the host
attribute.py    the attribute `.nr`
frequencies.py  the frequencies by which both hosts resample
"""
