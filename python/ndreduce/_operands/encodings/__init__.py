"""Values that a kernel cannot take as they are: encoded on the way in, and decoded on the way out.

dates.py        dates and durations as their ticks
resolutions.py  and in a finer unit
origins.py      integers beyond 2**53 as distances from an origin
fills.py        the mask of integers, through a fill
"""
