"""`fuzzy-site`: indexes HTML, answers a file of queries, and writes JSON."""
