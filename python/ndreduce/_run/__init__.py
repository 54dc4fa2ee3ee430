"""Plans, and the ways to run them. The arguments have been checked by the time they get here.

plans.py             a compiled tape, and the plan of one statistic
blocks.py            blocks of outputs, for plans with a finishing step
centering.py         distances from a given center
describing.py        the plan of several statistics, and what follows it
dates.py             statistics of dates and durations, from those of their ticks
averaging.py         the plan of a weighted mean, and what follows it
broadcasting.py      arrays that broadcast against one another, here or in Dask
matrices.py          the covariance or correlation of every pair of columns
evaluation.py        runs a plan: now, on Dask, or as part of a traced function
lazy.py              recognises Dask's arrays without importing Dask
dask.py              a plan as Dask tasks
states.py            a plan in two halves, with states between them that can be kept and merged
summaries.py         what a stream knows of its batches
backlog.py           its thin batches, while they wait for one another
weighting.py         from states without weights to states with them
stored.py            the stored formats of a summary
ordering.py          order statistics along axes
slices.py            arrays as the engine's reader of whole slices takes them
long_slices.py       order statistics of one long slice, in passes
sampling.py          the quick way to those, by a sample
dask_ordering.py     order statistics as Dask tasks
ordered_windows.py   order statistics of windows
scanning.py          a result after every value; dask_scanning.py has it on Dask
dask_slices.py       whole slices on their way through Dask
groups.py            which group each value is in
group_evaluation.py  a statistic of each group: now, or on Dask
grouping.py          a plan for each group; group_ordering.py has their order statistics
dask_grouping.py     groups as Dask tasks, with group_states.py for the states between them
histograms.py        the count or the weight in each bin
runner.py            runs what the planner of fuse made
moving.py            a moving window along one axis; dask_moving.py has it on Dask
windows.py           a statistic of each window
window_functions.py  users' functions for windows, traced into tapes
reports.py           faults, told as NumPy tells them
float_mode.py        a shield against flush-to-zero
"""
