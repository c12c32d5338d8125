"""Features that reproduce other programs."""
