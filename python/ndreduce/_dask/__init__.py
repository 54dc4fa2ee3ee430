"""Steps as Dask tasks. It is imported only once an input is a Dask array.

strategies.py  the strategy for each step
chunks.py      an operand's arrays in matching chunks, and the task that walks one
merge.py       reducers: merge a tree of states. groups.py and group_states.py do so for groups
lines.py       line kernels: gather whole lines, or for a few results make the passes of passes.py
shortlists.py  the k best values: merge those of the chunks in a tree
carry.py       scans: carry a state from chunk to chunk
windows/       windows and boxes: let the chunks overlap, or with any bounds borrow what they need
spreading.py   from a result for each group back to the labels
"""
