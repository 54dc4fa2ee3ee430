"""Steps on variables in files, such as those of h5py, zarr and netCDF4, a block at a time.

strategies.py  the strategy for each step
unread.py      the stand-in for an array that is still in its file
grid.py        blocks that follow the stored chunks
reader.py      an operand's arrays, in blocks or in whole lines
spill.py       whole lines by way of a temporary file, where the chunks lie across them
results.py     one result from those of the blocks
merge.py       reducers, histograms and the k best values: merge the blocks' states
carry.py       scans: carry a state from block to block
lines.py       all else: walk some whole lines at a time
"""
