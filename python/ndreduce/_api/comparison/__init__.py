"""`python -m ndreduce`, which compares `std` with NumPy's in time and in error."""
