"""Operations on arrays that are in memory. The arguments have been checked by now.

steps.py       from an operation to its steps, and the walk for each step in each domain
reduce/        reducers along axes
lines/         line kernels along axes
scans/         a result after every value
windows/       moving windows and boxes
groups/        groups and histograms
prepared.py    lets a small call skip its planning the next time
layout.py      arrays as the engine's reader of whole lines takes them
loading.py     the tapes that load values for that reader
arrays.py      some of NumPy's operations, made quicker or open to Ctrl-C
reports.py     faults of arithmetic
float_mode.py  a shield against flush-to-zero
"""
