"""The methods that take whole lines along one dimension, such as ranks and fills."""
