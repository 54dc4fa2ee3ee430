"""From what a user passes to an Operand, and from results back to the user's containers.

pipeline.py      the one way through, for every family
gathering.py     one Operand from the variables, the weights and a condition
containers/      from each kind of container to its values, and back
fitting.py       whether a domain along one axis suits the operand
placing.py       a result for each value, back in the values' container
fills.py         the mask of integers, through a fill
dates.py         dates and durations as their ticks
origins.py       integers beyond 2**53 as distances from an origin
alignment.py     which axes of several arguments meet, and whether their labels agree
broadcasting.py  shapes that broadcast, here or in Dask
arguments.py     the checks of options
labels.py        from one array of labels to the codes of groups
keys.py          the groups of one key or several, from the arguments of groupby
spreading.py     from a result for each group back to the labels, and the gaps of those with none
times.py         the times and the span of rolling windows, and the coordinates of an interpolation
geometry.py      XLA's rules for the arguments of a window
footprints.py    SciPy's rules for the window of a filter
filtering.py     and for its output and its constant, around the pipeline
"""
