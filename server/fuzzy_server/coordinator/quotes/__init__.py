"""Quote checking and reuse: find pieces, group them by position, and align the words."""
