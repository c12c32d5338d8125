"""Turns answers into CSV files and pictures, for both the command line and the web page."""
