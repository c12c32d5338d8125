"""Finding files, and reading them into documents."""
