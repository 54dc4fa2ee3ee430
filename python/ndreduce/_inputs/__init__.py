"""From what a user passes to what the plans take.

containers.py    the one adapter from any container to its data, its mask and a way back
arrays.py        bare arrays; frames.py has pandas' columns, and tensors.py PyTorch and JAX
mixed_frames.py  frames whose columns no one dtype can hold
wrapping.py      the way back: labels, masks and units on results
units.py         the units of quantities, and those of their statistics
alignment.py     which axes of several arguments meet, and whether their labels agree
tags.py          the units and labels that a stream's batches must share
arguments.py     NumPy's rules for the other arguments of a reduction
operands.py      values together with their partner and their weights
weights.py       the checks of weights
labels.py        from labels to the codes of groups
series.py        the inputs of windows and scans
geometry.py      XLA's rules for the arguments of a window
fallback.py      the one way to NumPy, for what has no kernel
"""
