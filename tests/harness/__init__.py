"""What the tests and the benchmarks stand on: servers, samples and plain references."""
