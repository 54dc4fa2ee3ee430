"""Groups and histograms.

codes.py       the distinct labels and their codes
reducers.py    reducers over groups
lines.py       line kernels over groups
histograms.py  the count or the weight in each bin
"""
