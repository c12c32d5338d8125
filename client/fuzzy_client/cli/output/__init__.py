"""Prints each kind of result in each output format."""
