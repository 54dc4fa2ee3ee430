"""What an Accumulator keeps.

summaries.py  all that it knows of its batches
tags.py       the units and labels that they must share
backlog.py    thin batches, while they wait for one another
weighting.py  from states without weights to states with them
stored.py     the stored formats
"""
