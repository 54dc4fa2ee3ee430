"""From columns to arrays, and from results back to columns.

storage      the arrays in which pandas holds columns
selection    which axis and which columns a call takes
gaps         which values are missing
blocks       from columns to 2-D arrays
batches      which columns are read together
results      from arrays to a Series or a DataFrame
"""
