"""What the benchmarks share.

cases.py      the arrays
kinds.py      kinds of data that could be slow
libraries.py  the contenders: how each is imported, limited to some threads, and given an array
measure.py    checks our result, then times the contenders in turn
read.py       the plain read that is the limit of any reduction
report.py     Markdown tables and JSON records
compiler.py   the C compiler, for read.c and bench.build_time
"""
