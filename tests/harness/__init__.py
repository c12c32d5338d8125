"""Helpers for the tests and benchmarks: servers, samples and plain references."""
