"""Reads the files that a user names, and saves output files."""
