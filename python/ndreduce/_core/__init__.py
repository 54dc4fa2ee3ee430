"""What every other layer shares. Nothing here is compiled, or imports another layer.

table/        a row for each operation, and how rows become instructions
operand.py    what an operation works on
domains.py    which values meet in one result
line.py       the kernels that take a whole line
tape.py       the instructions that the engine runs on each tile
masks.py      the two kinds of mask
dtypes.py     names for types, and the dtypes that have kernels
lazy.py       recognises Dask's arrays and traced data
blockwise.py  functions of arrays that stay lazy on Dask's
faults.py     what can go wrong in a call, and in a result
system.py     what Linux can tell of this process, and a lock that is safe across a fork
originals.py  NumPy's functions as they were at import
version.py    the version
"""
