"""Shards and jobs on this machine, with no Ray."""
