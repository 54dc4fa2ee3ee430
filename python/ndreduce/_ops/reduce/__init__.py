"""Reducers along axes.

plans.py     a compiled tape, and the step that runs it
rows.py      the plan of several rows
blocks.py    blocks of outputs, for plans with a finishing step
states.py    a plan in two steps, with states between them that can be kept and merged
matrices.py  the covariance or correlation of every pair of columns
"""
