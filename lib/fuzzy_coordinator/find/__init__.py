"""`find`: the passages that a phrase most likely comes from."""
