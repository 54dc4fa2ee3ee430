"""A result after every value."""
