"""Groups and histograms."""
