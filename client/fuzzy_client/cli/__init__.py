"""`fuzzy-client`, built on the public `Client` alone."""
