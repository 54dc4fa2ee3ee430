"""Steps on variables in files, such as those of h5py, zarr and netCDF4, a block at a time.

strategies.py  merge states, carry a state, or else walk some whole lines at a time
unread.py      the stand-in for an array that is still in its file
grid.py        blocks that follow the stored chunks
reader.py      an operand's arrays, in blocks or in whole lines
spill.py       whole lines by way of a temporary file, where the chunks lie across them
results.py     one result from those of the blocks
faults.py      one report from the faults of the blocks
merge.py       reducers, histograms and the k best values: merge the blocks' states
carry.py       scans: carry a state from block to block
"""
