"""Readers, words, segments and kernels. Knows nothing of Ray or gRPC."""
