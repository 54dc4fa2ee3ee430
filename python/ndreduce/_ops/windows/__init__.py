"""Moving windows and boxes."""
