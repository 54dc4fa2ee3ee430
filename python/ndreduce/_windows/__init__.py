"""Windows.

geometry.py   where the taps of a window are, and the checks of its arguments
passes.py     a statistic of each window, by a pass along each axis
functions.py  users' functions, traced into tapes
moving.py     move_sum and its siblings
reducing.py   reduce_window
scattering.py select_and_scatter
"""
