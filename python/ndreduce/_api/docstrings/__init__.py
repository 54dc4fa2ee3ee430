"""What the docstrings of the public functions share.

template.py    the decorator that completes a docstring
glossary.py    the parameters that many functions have
statistics.py  the words and the example for each statistic of describe
"""
