"""The `fuzzy-client` command line, which uses only the public `Client`."""
