"""What the accessors for xarray and pandas share. Start with stand_in.py."""
