"""From the arguments of windows to their geometry.

times.py       the times of rolling windows, and the coordinates of an interpolation
spans.py       the span of a window, in the unit of its times
geometry.py    XLA's rules for the arguments of a window
boxes.py       the pipeline for boxes
footprints.py  SciPy's rules for the window of a filter
filtering.py   and for its output and its constant, around the pipeline
"""
