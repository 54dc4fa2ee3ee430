"""Statistics of groups.

spans.py      the ranges of groups that are the chunks of a result, and the chunks that each reads
reducers.py   merge a tree of states for each span; states.py has its tasks
whole.py      gather the members of each span
spreading.py  from a result for each group back to the labels
"""
