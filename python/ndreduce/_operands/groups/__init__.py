"""From labels to groups, and back.

labels.py     from one array of labels to the codes of groups
bins.py       and to those of bins
keys.py       the groups of one key or several, from the arguments of groupby
spreading.py  from a result for each group back to the labels
strays.py     the gaps of the labels that have no group
"""
