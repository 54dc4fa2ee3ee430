"""The public functions, in a file for each family, and what they share.

dispatch.py      the path of every reduction that has NumPy's signature
sliding.py       the path of every moving statistic
registry.py      the list of those, for fuse, and their compiled way in
signatures.py    what a type checker knows of results
description.py   the names that describe takes, and the named tuple that it gives
pickling.py      the places where pickles look for functions
command_line.py  python -m ndreduce, with reference.py to judge its errors
"""
