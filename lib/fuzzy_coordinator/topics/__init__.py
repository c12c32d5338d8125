"""`cloud`: what a term is associated with, and what kind of thing it is."""
