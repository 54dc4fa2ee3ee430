"""The planner behind `fuse`. It imports nothing compiled.

nodes.py       the graph
tracer.py      stand-ins for arrays: their operators, methods and NumPy's protocols
tracing.py     records what is done with them into a graph
composites.py  NumPy's functions that are several ufuncs
refusals.py    what cannot be traced, and the alternatives
host.py        what a node means, in NumPy
passes.py      the pass manager, and the passes that rewrite the graph
schedule.py    the passes that cut it into sweeps and write their tapes
drawing.py     Graphviz
explain.py     the plan as users see it
"""
