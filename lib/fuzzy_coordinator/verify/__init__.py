"""`verify`: finds a quote's likely places in the shards, for the checker of `fuzzy_quotes`."""
