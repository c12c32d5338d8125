"""Compares one quote with the places that it may come from, and gives its verdict."""
