"""Line kernels along axes.

axes.py         the step, and its walk
long_slices.py  one line that is too long to copy, in passes
sampling.py     the quick way to its quantiles, by a sample
"""
