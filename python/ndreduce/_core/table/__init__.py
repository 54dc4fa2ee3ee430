"""The table of operations: statistics.py has the rows, and row.py says what they can hold."""
