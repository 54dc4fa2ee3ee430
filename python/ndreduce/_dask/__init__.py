"""Steps as Dask tasks. It is imported only once an input is a Dask array.

strategies.py  the strategy for each step
merge.py       reducers: merge a tree of states
carry.py       scans: carry a state from chunk to chunk
lines/         line kernels: gather whole lines, or for a few large ones make passes
groups/        merge states or gather members, for a span of groups at a time
windows/       each chunk borrows what its windows need

They are built on these:

graphs.py      arrays from tasks that we write ourselves
chunks.py      an operand's arrays in matching chunks, and the task that walks one
cuts.py        which parts of the chunks make each new block
assembly.py    tasks that assemble such blocks
exchange.py    blocks of whole lines that are no larger than ordinary chunks, and the way back
"""
