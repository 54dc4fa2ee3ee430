"""groupby and resample.

keys/       from their arguments to groups and labels
opening     `groupby` and `resample` themselves
stand_ins   what those give
resampling  bins of time within groups
shells      pandas' own groupby, made without reading the keys
grouped     what the kernels are given, and how their results are labelled
scope       statistics of each group, with pandas' dtypes
methods     the methods that give one statistic, and the tables of all the methods
several     agg and ohlc
describe    describe
transform   a statistic for each row
cumulative  running totals, extremes and counts
neighbours  shift, diff, pct_change, head and tail
pivots      pivot_table
pairs       cov and corr
"""
