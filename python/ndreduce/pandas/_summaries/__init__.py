"""Several statistics of several columns, with one read of each block of columns.

scope        the mechanism, which frames and groups share
requests     what the arguments of agg and describe ask for
frames       agg and describe of whole columns
"""
