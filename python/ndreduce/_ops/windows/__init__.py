"""Moving windows and boxes.

moving.py    the walk along one axis
boxes.py     the walk over boxes
reducers.py  the step, and a reducer over each window
lines.py     a line kernel over each window
"""
