"""Keeps a corpus indexed and up to date: its saved index, added documents and background upkeep."""
