"""Measure fuzzygrid against its peers on any folder of text: `python -m benchmarks DIR`."""
