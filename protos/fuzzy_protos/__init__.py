"""The gRPC protocol that the client and the server share."""
