"""Answers as files to keep, for the command line and the page: CSV and pictures."""
