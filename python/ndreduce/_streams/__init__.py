"""What an Accumulator keeps, and how it is stored."""
