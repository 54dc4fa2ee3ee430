"""rolling, expanding and ewm, of a Series or a DataFrame and of its groups.

opening      those methods themselves
stand_ins    what they give
bounds       the bounds of rolling and expanding windows
rolling      the statistics of those windows
exponential  the statistics of ewm
columns      one statistic of each column
several      agg
pairs        cov and corr
layout       which rows and columns a result has, and their labels
members      the order of the rows of groups, and their MultiIndex
"""
