"""From each kind of container to its values, and back.

adapter.py       takes labels, a mask and a unit off any input
wrapping.py      puts them back on results
arrays.py        bare arrays; frames.py has pandas' columns, and tensors.py PyTorch and JAX
mixed_frames.py  frames whose columns no one dtype can hold
units.py         the units of quantities, and those of their statistics
"""
