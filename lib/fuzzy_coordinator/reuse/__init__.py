"""`reuse`: the passages that a text shares with the corpus."""
