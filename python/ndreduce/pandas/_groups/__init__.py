"""groupby and resample."""
