"""Users' jobs, each step as people write it today and with ndreduce, on all threads.

job.py               what a job is, and how its steps are written
tables.py            four pandas jobs, whose steps were not chosen to suit ndreduce
tables_in_polars.py  the same steps in Polars
arrays.py            two more such jobs, in xarray and in NumPy and SciPy
crops.py             another, on a Dask cluster
chosen.py            four jobs that we chose, with a kernel for each step
comparing.py         checks our results against the usual ones
timing.py            times the steps, and prints the tables
"""
