"""From the arguments of windows to their geometry.

times.py       the times and the span of rolling windows, and the coordinates of an interpolation
geometry.py    XLA's rules for the arguments of a window
footprints.py  SciPy's rules for the window of a filter
filtering.py   and for its output and its constant, around the pipeline
"""
