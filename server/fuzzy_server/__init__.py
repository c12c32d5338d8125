"""The coordinator, and the adapters that serve it."""
