"""The objects of Dask, pandas, xarray and files.

lazy        Dask arrays in awkward chunks, and a guard against computing them
everywhere  every function on a Dask array, against itself in memory
frames      pandas' objects, and the accessor checked against pandas
frame_keys  random keys for their groups
xarrays     xarray's objects, and the accessor checked against xarray
groupers    random keys for xarray's groupby
variables   a variable in a file, which counts its reads
"""
