"""The reading commands as tools for a language model, on the Model Context Protocol."""
