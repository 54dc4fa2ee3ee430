"""Moving and exponential windows, running totals, and boxes."""
