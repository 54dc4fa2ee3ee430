"""Every operation, in every domain, on every kind of input.

operations  every operation with its twin; the named statistics come from the table
domains     how to call one along an axis, in groups or in windows, and which values meet there
kinds       the same numbers in every container and dtype
cells       one operation in one domain on one kind of input, checked against its twin
"""
