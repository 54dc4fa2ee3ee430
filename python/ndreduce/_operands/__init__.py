"""From what a user passes to an Operand, and from results back to the user's containers.

pipeline.py      the one way through, for every family
gathering.py     one Operand from the variables, the weights and a condition
alignment.py     which axes of several arguments meet, and whether their labels agree
broadcasting.py  shapes that broadcast, here or in Dask
fitting.py       whether a domain suits the operand
placing.py       a result for each value, back in the values' container
arguments.py     the checks of options; axes.py has those of an axis
containers/      from each kind of container to its values, and back
encodings/       values that a kernel cannot take as they are
groups/          from labels to groups, and back
windows/         from the arguments of windows to their geometry
"""
