"""groupby, groupby_bins and resample.

stand_ins     those methods, and what they give
keys          from the labels of one variable, and a Grouper, to a key
combinations  from several keys to groups
domain        how variables meet the groups
labelling     the labels, dimensions and gaps that xarray gives the results
methods       the statistics of groups
cumulative    their running totals
arithmetic    operators between groups and a result for each
snapshots     the labels for xarray's own groups, which are made late
"""
