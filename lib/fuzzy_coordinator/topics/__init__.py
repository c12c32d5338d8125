"""`cloud`: finds the words that surround a term, and the category that the term belongs to."""
