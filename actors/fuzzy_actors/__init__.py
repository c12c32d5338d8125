"""Shards as Ray actors, and the cluster that runs them."""
