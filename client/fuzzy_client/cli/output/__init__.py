"""A printer for each kind of result."""
