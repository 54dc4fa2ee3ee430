"""Line kernels, which need all the values of a slice.

axes.py        along axes: the choice between gathering and passes, and the marks of clipping
whole.py       gather whole lines
passes.py      read the chunks several times, for a few large slices
rereading.py   the copies of a source's tasks that each pass runs
sketches.py    fewer passes, for a kernel that asks for several medians
shortlists.py  the k best values: merge those of the chunks in a tree
"""
