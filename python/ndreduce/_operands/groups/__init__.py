"""From labels to groups, and back.

labels.py     from one array of labels to the codes of groups
keys.py       the groups of one key or several, from the arguments of groupby
spreading.py  from a result for each group back to the labels, and the gaps of those with none
"""
