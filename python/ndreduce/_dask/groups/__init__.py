"""Statistics of groups, and the way back to their labels."""
