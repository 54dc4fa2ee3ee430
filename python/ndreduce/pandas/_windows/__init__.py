"""rolling and ewm.

columns      what they share: a result for each value, or for each pair
rolling      windows of a number of rows
exponential  ewm
"""
