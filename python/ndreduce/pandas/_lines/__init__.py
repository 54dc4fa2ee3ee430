"""The methods that take whole columns or rows, such as ranks and fills, also within groups."""
