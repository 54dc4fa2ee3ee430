"""From each kind of container to its values in adapter.py, and back in wrapping.py."""
