"""What every other package shares: queries, results, errors and what a word is."""
