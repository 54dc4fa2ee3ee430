"""The table of operations.

statistics.py  the rows
row.py         what a row can say
operation.py   some rows with the options of a call, and the parts that derived rows are made of
twins.py       plain NumPy for the statistics that NumPy lacks
values.py      what a reducer reads, and the ways to prepare that on a tape
parts.py       results for complex values, from those of their real and imaginary parts
sharing.py     which statistics share a state
lowering.py    from a row to instructions
"""
