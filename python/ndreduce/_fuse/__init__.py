"""The planner behind `fuse`. Only its last two files import anything compiled.

nodes.py        the graph
tracing/        from a call of a user's function to a graph
refusals.py     what cannot be traced, and the alternatives
host.py         what a node means, in NumPy
compilation.py  what the passes share: the graph and its stages
passes.py       the pass manager, and the passes that rewrite the graph
schedule.py     the passes that cut it into sweeps and write their tapes
drawing.py      Graphviz
explain.py      the plan as users see it
runner.py       records reductions, and runs a plan
functions.py    a user's function for windows, traced into a tape
"""
