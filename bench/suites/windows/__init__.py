"""The suites of windows. ../table.py has those of moving windows and pooling.

twins.py    the oracles of those two, and the peers' pooling
spans.py    windows with any bounds: spans of time, groups, and expanding
filters.py  the filters, against scipy.ndimage
"""
