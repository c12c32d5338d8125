"""The crawler: one loop, which takes its order from a frontier."""
