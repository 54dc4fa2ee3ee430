"""Look for cliffs: time random calls against the library that a user would otherwise call.

Each family of calls is a module whose `draw(random, size)` gives a `Trial` of about `size` values.

functions.py  every function on arrays, against NumPy, or else SciPy, astropy or pandas
labelled.py   every method of xarray's accessor, against xarray
frames.py     every method of pandas' accessor, against pandas
trials.py     what the families share: the trial, and random shapes, layouts and values
"""
