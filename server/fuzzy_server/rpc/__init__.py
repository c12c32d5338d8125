"""Serves the coordinator's commands as RPCs, and limits how many run at once."""
