"""What the accessors for xarray and pandas share.

attribute.py  the attribute `.nr` itself
stand_in.py   the base of all that `.nr` gives, which leaves to the host what it lacks
methods.py    makes a stand-in's methods from the table of statistics and the host's signatures
refusals.py   the checks by which a call goes to the host on purpose
"""
