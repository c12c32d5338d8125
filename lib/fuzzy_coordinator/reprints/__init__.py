"""`reprints`: finds the passages that the documents of a corpus share with each other."""
