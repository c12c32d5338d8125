"""The logic of each command, and the fan-out to the shards."""
