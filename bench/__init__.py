"""Benchmarks. Run `python -m bench --help` or `python -m bench.build_time` in the checkout.

suites.py      the table that drives everything: cases, and each contender's expression
cases.py       the arrays
libraries.py   the contenders: how each is imported, limited to some threads, and given an array
measure.py     checks our result, then times the contenders in turn
read.py        the plain read that is the limit of any reduction
report.py      Markdown tables and JSON records
compiler.py    the C compiler, for read.c and build_time.py
build_time.py  what static assertions cost the compiler
"""
