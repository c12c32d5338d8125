"""Answers `rank` and `cloud` from segments."""
