"""What a coordinator and a shard exchange."""
