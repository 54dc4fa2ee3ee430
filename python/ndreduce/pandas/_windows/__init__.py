"""rolling, expanding and ewm, of a Series or a DataFrame and of its groups.

opening      those methods themselves
stand_ins    what they give
bounds       those of rolling and expanding windows
rolling      the statistics of those windows
exponential  the statistics of ewm
columns      the methods: a result for each column, for several statistics, or for each pair
layout       which rows and columns a result has, and their labels
members      the order of the rows of groups, and their MultiIndex
"""
