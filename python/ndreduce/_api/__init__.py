"""The public functions: their signatures and docstrings, in a file for each family.

axes/            statistics along axes
windows/         moving and exponential windows, running totals, those of groups, and boxes
docstrings/      what the docstrings share, and the decorator that fills it in
results.py       the names that describe takes, and the named tuples that functions give
signatures.py    what a type checker knows of other results
pickling.py      the places where pickles look for functions
command_line.py  python -m ndreduce, with reference.py to judge its errors
"""
