"""Runs shards and jobs on this machine, without Ray."""
