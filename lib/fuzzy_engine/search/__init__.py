"""Answers `search` and `locate` from segments."""
