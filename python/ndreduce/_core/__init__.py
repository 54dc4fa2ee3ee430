"""What every other layer shares. Nothing here is compiled, or imports another layer.

statistics.py  the table: a row for each statistic
row.py         what a row can say
twins.py       plain NumPy for the statistics that NumPy lacks
values.py      what a statistic is taken of, and the ways to prepare it on a tape
masks.py       the two kinds of mask
parts.py       results for complex values, from those of their parts
sharing.py     which statistics share a state
lowering.py    from a row to instructions
order.py       what can be asked of the order kernels
tape.py        the instructions that the engine runs on each tile
window.py      where the taps of a window are
dtypes.py      names for types, and the dtypes that have kernels
faults.py      what can go wrong in a result
host.py        what Linux and the environment can tell of this process
locks.py       a lock that is safe across a fork
originals.py   NumPy's functions as they were at import
version.py     the version
"""
