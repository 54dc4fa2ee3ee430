"""Boxes with no strides and no dilations, whose taps are at fixed distances in a tile."""
