"""From a call of a user's function to a graph.

tracer.py      stand-ins for arrays: their operators, methods and NumPy's protocols
trace.py       records what is done with them into a graph
composites.py  NumPy's functions that are several ufuncs
"""
