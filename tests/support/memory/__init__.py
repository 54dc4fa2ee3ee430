"""What calls allocate.

allocations  the calls to malloc, and the peak memory, of an expression
leaks        what calls leave behind, and allocations that fail
"""
