"""Version 1 of the gRPC protocol, and the stubs generated from it."""
