"""From what a user passes to what the plans take.

containers.py  the one adapter from any container to its data, its mask and a way back
arguments.py   NumPy's rules for the other arguments of a reduction
operands.py    values together with their partner and their weights
weights.py     the checks of weights
labels.py      from labels to the codes of groups
series.py      the inputs of windows and scans
geometry.py    XLA's rules for the arguments of a window
fallback.py    the one way to NumPy, for what has no kernel
"""
